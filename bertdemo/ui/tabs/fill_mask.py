"""Fill the mask."""

from collections.abc import Collection, Iterator

from bertdemo.errors import message
from bertdemo.tasks.fill_mask import FilledMasks, Mask, guess_masks, read_sentence
from bertdemo.tasks.model import Model
from bertdemo.text.encoding import Token, word_groups
from bertdemo.text.vocabulary import CONTINUATION, MASK, is_chinese
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.form import as_inputs, attention_opener, setter
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.strip import strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import bar, card, cards, fold, note, percent, shaded, table
from bertdemo.ui.workbench import Tab, compare_menu, compared, head_languages, workbench

_CANDIDATES = range(1, 11)


def draw(visit: Visit) -> Html:
    form = visit.form
    count = form.place("top", _CANDIDATES, 5)
    return workbench(
        say("BERT learns by guessing hidden words from both sides. Type [MASK], or click a token to hide it."),
        form.text_box("text", say("Text"), 3, resets="hide"),
        lambda: compared(visit, lambda model: _result(visit, model, count)),
        [example_buttons("mask", form), form.slider("top", say("Candidates"), _CANDIDATES, count), compare_menu(visit)],
    )


def picture(result: FilledMasks) -> Html:
    strips = (strip(window, read=_mask_positions(window.tokens)) for window in result.windows)
    return joined(strips, cards(_card(number, mask) for number, mask in enumerate(result.masks, start=1)))


def _result(visit: Visit, model: Model, count: int) -> Iterator[Child]:
    text, clicked = visit.form.text("text"), visit.form.integers("hide")
    tokens = read_sentence(model, text).tokens if clicked else ()
    hide = set(clicked) if model is visit.model else _same_characters(visit.model, text, clicked, tokens)
    result = guess_masks(model, text, count, hide, probe=True)

    def clickable(_position: int, token: Token) -> dict[str, object]:
        if not (token.is_typed or token.is_structure):
            return {
                "data_added": True,
                "tabindex": 0,
                "data_tip": say(
                    "Added to end the sentence. Without it, the best guess for a last word is a full stop."
                ),
            }
        if token.is_structure or model is not visit.model or (token.is_mask and token.start not in hide):
            return {}
        return {"data_toggle": "hide", "value": token.start}

    for window in result.windows:
        yield strip(window, read=_mask_positions(window.tokens), extras=clickable)
    if not result.masks:
        yield element("p.notice", say("There is no mask yet. Click a token above, or type [MASK]."))
        return
    yield cards(
        _card(number, mask, text, clicked, model is visit.model and _whole_word_button(mask, tokens, hide))
        for number, mask in enumerate(result.masks, start=1)
    )
    yield note(say("Click a candidate to put it in. A token that starts with ## continues a word."))
    yield fold(
        say("How the guess forms, layer by layer (a probe)"),
        note(
            say(
                "This applies the masked word head to every layer. It was trained on the last layer only, so the "
                "earlier guesses are rough hints."
            )
        ),
        (_probe(number, mask) for number, mask in enumerate(result.masks, start=1)),
    )
    yield head_languages(model, "mask")
    yield attention_opener(_with_masks(text, result))


def _mask_positions(tokens: tuple[Token, ...]) -> set[int]:
    return {position for position, token in enumerate(tokens) if token.is_mask}


def _same_characters(first: Model, text: str, clicked: list[int], tokens: tuple[Token, ...]) -> set[int]:
    """Another model splits words its own way, and must not see any part of what is hidden."""
    hidden = [token for token in read_sentence(first, text).tokens if token.is_typed and token.start in clicked]
    return {
        token.start for token in tokens if any(token.start < each.end and each.start < token.end for each in hidden)
    }


def _card(number: int, mask: Mask, text: str | None = None, hide: Collection[int] = (), offer: Child = None) -> Html:
    truth = mask.hidden
    bars = (
        bar(
            candidate.token,
            candidate.probability,
            marked=truth is not None and candidate.token == truth.token,
            sets=text and as_inputs(with_candidate(text, hide, mask, candidate.token)),
        )
        for candidate in mask.candidates
    )
    hidden = truth is not None and element(
        "p.hidden-word",
        say(
            "Hidden: “{token}”, rank {rank:,}, {share}.",
            token=truth.token,
            rank=truth.rank,
            share=percent(truth.probability),
        ),
    )
    return card(f"{MASK} {number}", bars, hidden, offer)


def with_candidate(text: str, hide: Collection[int], mask: Mask, token: str) -> dict[str, str]:
    """The inputs once `token` stands in the mask's place. Other hidden tokens stay hidden."""
    before, word, after = text[: mask.start], token.removeprefix(CONTINUATION), text[mask.end :]
    if token.startswith(CONTINUATION):
        before = before.rstrip(" ")
    elif _is_letter(before[-1:]) and _is_letter(word[0]):
        before += " "
    if not mask.hidden and _is_letter(word[-1]) and _is_letter(after[:1]):
        word += " "
    shift = len(before) + len(word) - mask.end
    kept = (start + shift * (start >= mask.end) for start in hide if not mask.start <= start < mask.end)
    return {"text": before + word + after, "hide": ",".join(map(str, kept))}


def _is_letter(character: str) -> bool:
    return character.isalnum() and not is_chinese(character)


def _whole_word_button(mask: Mask, tokens: tuple[Token, ...], hide: set[int]) -> Child:
    for group in word_groups(tokens):
        starts = {tokens[position].start for position in group}
        if mask.start in starts and not starts <= hide and len(starts) > 1:
            return setter(say("Hide the whole word"), {"hide": ",".join(map(str, sorted(hide | starts)))})
    return None


def _probe(number: int, mask: Mask) -> Html:
    rows = (
        [
            say("layer {number}", number=layer) if layer else say("embeddings"),
            *(shaded(f"{guess.token} {percent(guess.probability)}", guess.probability) for guess in guesses),
        ]
        for layer, guesses in enumerate(mask.by_layer)
    )
    return table([f"{MASK} {number}", *range(1, len(mask.by_layer[0]) + 1)], rows, "probe")


def _with_masks(text: str, result: FilledMasks) -> str:
    for mask in reversed(result.masks):
        text = text[: mask.start] + MASK + text[mask.end :]
    return text


TAB = Tab("mask", message("Fill the mask"), draw, examples=("mask",))
