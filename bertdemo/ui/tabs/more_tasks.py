"""Sentiment, part of speech and inference: the same encoder under other heads."""

from collections.abc import Iterator, Sequence

from torch import nn

from bertdemo.errors import Message, message
from bertdemo.model.config import HeadName
from bertdemo.model.heads import CLS_HEADS
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.classify import Classification
from bertdemo.tasks.model import HEAD_TITLES
from bertdemo.tasks.tag import Tagging
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.form import attention_opener
from bertdemo.ui.labels import label_title
from bertdemo.ui.language import said, say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.strip import strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import bar, card, highlighted, note, percent, verdict
from bertdemo.ui.workbench import Tab, head_languages, workbench

_FIELDS: dict[HeadName, dict[str, Message]] = {
    "sentiment": {"review": message("Text")},
    "tag": {"sentence": message("Text")},
    "inference": {"premise": message("Premise"), "hypothesis": message("Hypothesis")},
}
_MOST_BARS = 10
_OUTSIDE = "O"  # how taggers of names mark every other word


def draw(visit: Visit) -> Html:
    form = visit.form
    titles = {"sentiment": say("Sentiment"), "tag": say("Part of speech"), "inference": say("Inference")}
    task = next(name for name in _FIELDS if name == form.choice("task", titles))
    leads = {
        "sentiment": say("One text gets one label, which a small head reads from [CLS]."),
        "tag": say("Each word gets a label, which a small head reads from the word's own output vector."),
        "inference": say(
            "If the premise is true, is the hypothesis true (entailment), false (contradiction) or open (neutral)?"
        ),
    }
    return workbench(
        leads[task],
        [
            form.pills("task", titles),
            [form.text_box(name, said(title), 3) for name, title in _FIELDS[task].items()],
        ],
        lambda: _result(visit.model, task, [form.text(name) for name in _FIELDS[task]]),
        example_buttons(task, form),
    )


def classification_picture(result: Classification) -> Html:
    likeliest = sorted(result.probabilities, key=result.probabilities.__getitem__)[-_MOST_BARS:]
    bars = (
        bar(label_title(label), share, marked=label == result.label)
        for label, share in result.probabilities.items()
        if label in likeliest
    )
    return joined(strip(result.encoding, read=[0]), card(None, verdict(label_title(result.label)), bars))


def tagging_picture(result: Tagging, text: str | None = None) -> Html:
    tags = sorted({word.tag for word in result.words} - {_OUTSIDE})
    spans = [
        (
            word.start,
            word.end,
            f"span.word.colour-{sum(word.tag.encode()) % 7}",
            {"data_tag": word.tag, "title": f"{label_title(word.tag)} {percent(word.probability)}"},
        )
        for word in result.words
        if word.tag != _OUTSIDE
    ]
    starts = {word.start for word in result.words}
    firsts = {
        position for position, token in enumerate(result.encoding.tokens) if token.is_typed and token.start in starts
    }
    key = note(
        element("span.nowrap", element("b", tag), " ", label_title(tag)) for tag in tags if label_title(tag) != tag
    )
    return joined(strip(result.encoding, read=firsts), card(None, highlighted(text or _spaced(result), spans), key))


def _spaced(result: Tagging) -> str:
    text = ""
    for word in result.words:
        text = text.ljust(word.start) + word.text
    return text


def _result(model: Bert, task: HeadName, texts: Sequence[str]) -> Iterator[Child]:
    if task == "tag":
        yield tagging_picture(model.tag(texts[0]), texts[0])
    else:
        yield classification_picture(model.sentiment(*texts) if task == "sentiment" else model.inference(*texts))
    yield head_languages(model, task)
    yield attention_opener(*texts)
    yield _shared_encoder(model, task)


def _shared_encoder(model: Bert, task: HeadName) -> Html:
    network = model.network
    heads = (
        element(
            "div.head" + ".current" * (name == task),
            element("strong", said(title)),
            element("span", say("{count:,} parameters", count=_count(network.heads[name]))),
            element("span", "↑ ", say("from [CLS]") if name in CLS_HEADS else say("from each token")),
        )
        for name, title in HEAD_TITLES.items()
        if name in model.heads
    )
    encoder = element("div.encoder", say("One encoder: {count:,} parameters", count=_count(network.encoder)))
    return card(
        say("One encoder, several small heads"),
        element("div.heads", heads),
        encoder,
        hasattr(network, "pooler")
        and note(
            say("The heads that read [CLS] also share a pooler of {count:,} parameters.", count=_count(network.pooler))
        ),
        note(
            say(
                "Fine-tuning starts each head from random weights, and adjusts the encoder too. Classic BERT does "
                "that on one copy of the encoder for each task. The bundled model trains all its heads together."
            )
        ),
    )


def _count(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


TAB = Tab("tasks", message("More tasks"), draw, examples=tuple(_FIELDS))
