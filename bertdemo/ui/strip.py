"""The token strip: what the model really received."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from html import escape

from bertdemo.errors import message
from bertdemo.text.encoding import Encoding, Token
from bertdemo.text.tokenizer import TYPED_SPECIAL_NOTICE
from bertdemo.text.vocabulary import CLS, MASK, PAD, SEP, UNK
from bertdemo.ui.form import opener
from bertdemo.ui.language import said, say
from bertdemo.ui.markup import Child, Html, element, joined

SPECIALS = {
    CLS: message("[CLS] opens every input. Its output vector sums up the text, and verdicts are read from it."),
    SEP: message("[SEP] ends a sentence, and divides the two sentences of a pair."),
    MASK: message("[MASK] stands for a hidden token, which the model guesses from both sides."),
    PAD: message("[PAD] fills a short input to the length of its batch. The attention mask hides it."),
    UNK: message("[UNK] stands for text that is not in the vocabulary. The model cannot read it."),
}

Extras = Callable[[int, Token], Mapping[str, object]]


def strip(
    encoding: Encoding,
    *,
    read: Collection[int] = (),
    shades: Sequence[float] | None = None,
    captions: Sequence[str] | None = None,
    extras: Extras | None = None,
    legend: bool = True,
) -> Html:
    """`read` marks where the answer is read. `extras` gives a token attributes, and may make it a button."""
    chips = [
        chip(
            token,
            read=position in read,
            shade=shades[position] if shades else None,
            caption=captions[position] if captions else None,
            extras=extras(position, token) if extras else {},
        )
        for position, token in enumerate(encoding.tokens)
    ]
    tokens = element("div.tokens", chips, role="group", aria_label=say("What the model receives"))
    return joined(element("div.strip", tokens, legend and _legend(encoding, bool(read))), legend and notices(encoding))


def chip(
    token: Token,
    read: bool = False,
    shade: float | None = None,
    caption: str | None = None,
    extras: Mapping[str, object] | None = None,
) -> Html:
    selector = f"token.segment-{token.segment}" + ".read" * read
    if not (extras or caption or shade is not None or token.text in SPECIALS):  # most tokens of a long text
        return Html(f'<span class="{selector.replace(".", " ")}">{escape(token.text)}</span>')
    attributes = {**(extras or {}), "data_caption": caption}
    if shade is not None:
        attributes["style"] = f"--shade:{shade:.2f}"
    if token.text in SPECIALS:
        selector += f".{token.text[1:-1].lower()}"
        explanation = said(SPECIALS[token.text])
        attributes = {"tabindex": 0, "data_tip": explanation, "aria_description": explanation, **attributes}
    tag = "button" if "data_set" in attributes or "data_toggle" in attributes else "span"
    return element(f"{tag}.{selector}", token.text, **attributes)


def notices(encoding: Encoding) -> Iterator[Child]:
    for notice in encoding.notices:
        lesson = notice == TYPED_SPECIAL_NOTICE and opener(say("Place real ones"), "special", {"step": "separator"})
        yield element("p.notice", said(notice), " ", lesson)


def _legend(encoding: Encoding, has_read: bool) -> Html:
    segments = [
        (say("segment A"), say("The first text. Each of its tokens has segment id 0.")),
        (say("segment B"), say("The second text. Each of its tokens has segment id 1.")),
    ]
    keys = (
        element(f"span.key.segment-{segment}", title, data_tip=tip, aria_description=tip, tabindex=0)
        for segment, (title, tip) in enumerate(segments[: 1 + max(encoding.segments)])
    )
    count = element("span", say("The model receives {count} tokens", count=len(encoding)))
    return element("div.legend", count, keys, has_read and element("span", "▲ ", say("the answer is read here")))
