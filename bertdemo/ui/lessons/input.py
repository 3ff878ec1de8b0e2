"""Lessons on the way in: embeddings, vocabularies, [UNK] and [PAD]."""

from statistics import fmean
from typing import Any

from torch import Tensor

from bertdemo.errors import message
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.experiments.cls import similarity_by_layer
from bertdemo.tasks.experiments.input import embedding_parts, pad, readings
from bertdemo.text.encoding import Encoding
from bertdemo.text.limits import is_blank
from bertdemo.ui import figures
from bertdemo.ui.evidence import evidence
from bertdemo.ui.form import Form
from bertdemo.ui.language import say
from bertdemo.ui.lessons.lesson import Lesson, Outcome, movement, yes_or_no
from bertdemo.ui.markup import Html, element
from bertdemo.ui.strip import strip
from bertdemo.ui.widgets import card, note, table

_SHOWN_DIMENSIONS = 48
_UNMOVED = 0.005
_LONGEST_TEXT = 2000


def read_text(model: Bert, text: str) -> Encoding:
    return model.frame(model.tokenizer.read(text, message("text")))


def _embeddings(model: Bert, form: Form) -> Outcome:
    texts = [form.text("input"), *[text for text in [form.text("partner")] if not is_blank(text)]]
    encoding = model.frame(*(model.tokenizer.read(text, message("text"), masks=True) for text in texts))
    titles = {"token": say("token"), "segment": say("segment"), "position": say("position"), "sum": say("their sum")}
    parts = embedding_parts(model, encoding)
    ids = strip(encoding, captions=list(map(str, encoding.ids)))
    rows = [[titles[name], len(parts[name].unique(dim=0))] for name in titles]
    return Outcome(
        say("A word occurs twice in one sentence. Which of its three embeddings tells the two apart?"),
        {name: titles[name] for name in ("token", "segment", "position")},
        "position",
        card(say("Text becomes tokens, and tokens become ids"), ids),
        card(
            say("Different rows among these {count} tokens", count=len(encoding)),
            table([say("embedding"), say("rows")], rows),
        ),
        say(
            "Each id looks up a token vector. A segment vector says which sentence it is in, and a position vector "
            "says where. Their sum is all that the layers see."
        ),
        card(
            say(
                "The last {count} numbers of each vector. Blue is negative, and each map has its own range.",
                count=min(_SHOWN_DIMENSIONS, parts["sum"].size(1)),
            ),
            _embedding_maps(encoding, parts, titles),
        ),
    )


def _embedding_maps(encoding: Encoding, parts: dict[str, Tensor], titles: dict[str, str]) -> Html:
    tokens = figures.TokenAxis(encoding.texts, most_ticks=18)
    layout: dict[str, Any] = {}
    traces, headings = [], []
    for index, (name, title) in enumerate(titles.items()):
        number = str(index + 1) if index else ""
        values = parts[name][:, -_SHOWN_DIMENSIONS:]
        reach = values.abs().quantile(0.98).item()
        colours = {"colorscale": figures.DIVERGING, "zmin": -reach, "zmax": reach, "showscale": False}
        first = parts[name].size(1) - values.size(1) + 1
        traces.append(
            figures.heatmap(values, "%{y}, %{x}: %{z:.3f}", y=tokens.names, x0=first, xaxis=f"x{number}", **colours)
        )
        layout[f"xaxis{number}"] = figures.axis(say("dimension"), domain=[index / 4, index / 4 + 0.235], anchor="y")
        place = {
            "x": index / 4 + 0.12,
            "y": 1,
            "xref": "paper",
            "yref": "paper",
            "xanchor": "center",
            "yanchor": "bottom",
        }
        headings.append(
            {"text": f"{('', '+ ', '+ ', '= ')[index]}{title}<br>±{reach:.2f}", "showarrow": False, **place}
        )
    return figures.figure(
        "embeddings",
        say("embeddings"),
        traces,
        350,
        yaxis=tokens.layout(say("token"), autorange="reversed"),
        annotations=headings,
        margin=figures.margin(left=tokens.margin, top=60),
        **layout,
    )


def _vocabularies(model: Bert, form: Form) -> Outcome:
    text = form.text("spelled")
    typed = model.tokenizer.read(text, message("text"), limit=_LONGEST_TEXT)
    read = readings(model.tokenizer, text)
    titles = {"character": say("characters"), "wordpiece": say("word pieces"), "word": say("whole words")}
    rows = [[titles[name], f"{each.vocabulary_size:,}", len(each.tokens), each.unknown] for name, each in read.items()]
    counts = [each.unknown for each in read.values()]
    worst = "none" if counts.count(max(counts)) > 1 else list(read)[counts.index(max(counts))]
    return Outcome(
        say("Which kind of vocabulary leaves the most of this text unknown?"),
        titles | {"none": say("it is a tie")},
        worst,
        card(say("Word pieces, as the model reads"), strip(model.frame(typed))),
        card(
            say("Three vocabularies"),
            table(["", say("size"), say("tokens"), "[UNK]"], rows, "vocabularies"),
            (
                [element("h3", titles[name]), strip(Encoding(read[name].tokens), legend=False)]
                for name in ("character", "word")
            ),
            note(say("The other two are the single characters and the whole words of the model's own vocabulary.")),
        ),
        say(
            "Characters make long inputs, and whole words miss anything rare. Word pieces lie between. Chinese has no "
            "spaces to split words at, so it is read by character."
        ),
        [
            evidence(model, "vocabulary_length", say("tokens a sentence"), titles, ".1f"),
            evidence(model, "vocabulary_unknown", say("unknown tokens"), titles, ".1%"),
        ],
    )


def _unknown(model: Bert, form: Form) -> Outcome:
    first, second = (read_text(model, form.text(name)) for name in ("strange", "stranger"))
    cosine = similarity_by_layer(model, first, second)[-1]
    return Outcome(
        say("Can the model tell these two texts apart?"),
        yes_or_no(),
        "no" if first.ids == second.ids else "yes",
        card(say("Text A"), strip(first, captions=list(map(str, first.ids)))),
        card(say("Text B"), strip(second, captions=list(map(str, second.ids)))),
        say(
            "The model sees only ids, and everything outside its vocabulary shares the id of [UNK]. The cosine of the "
            "two [CLS] vectors is {cosine:.3f}.",
            cosine=cosine,
        ),
        evidence(model, "vocabulary_unknown", say("unknown tokens"), {"wordpiece": say("word pieces")}, ".2%"),
    )


def _padding(model: Bert, form: Form) -> Outcome:
    encoding = read_text(model, form.text("plain"))
    padded = pad(model, encoding)
    pads = len(padded.encoding) - len(encoding)
    titles = {"with_mask": say("With the attention mask"), "without_mask": say("Without the attention mask")}

    def side(title: str, moved: list[float]) -> Html:
        shown = strip(
            padded.encoding,
            shades=[min(1, share) for share in moved] + [0] * pads,
            captions=movement(moved) + [""] * pads,
        )
        return card(
            title, shown, note(say("Under each token: how far its output vector moved, as a share of its length."))
        )

    return Outcome(
        say(
            "We add {count} [PAD] tokens, and forget the attention mask that hides them. Do the real tokens' vectors "
            "change?",
            count=pads,
        ),
        yes_or_no(),
        "yes" if max(padded.without_mask) > _UNMOVED else "no",
        side(titles["with_mask"], padded.with_mask),
        side(titles["without_mask"], padded.without_mask),
        say(
            "They move by {hidden:.1%} on average with the mask, and by {seen:.1%} without. [PAD] is an ordinary "
            "token to the layers: only the mask makes it harmless.",
            hidden=fmean(padded.with_mask),
            seen=fmean(padded.without_mask),
        ),
        evidence(model, "padding", say("mean movement"), titles, ".1%"),
    )


PLAIN_FIELDS = {"plain": message("Text")}

LESSONS = (
    Lesson(
        "embeddings",
        message("Embeddings"),
        "embeddings",
        {"input": message("Sentence A"), "partner": message("Sentence B (optional)")},
        _embeddings,
    ),
    Lesson("vocabulary", message("Vocabularies"), "vocabulary", {"spelled": message("Text")}, _vocabularies),
    Lesson(
        "unknown",
        message("{name}", name="[UNK]"),
        "unknown",
        {"strange": message("Text A"), "stranger": message("Text B")},
        _unknown,
    ),
    Lesson("padding", message("{name}", name="[PAD]"), "plain", PLAIN_FIELDS, _padding),
)
