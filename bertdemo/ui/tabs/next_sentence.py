"""Next sentence."""

from collections.abc import Iterator

from bertdemo.errors import message
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.next_sentence import Verdict
from bertdemo.text.encoding import Token
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.form import attention_opener
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.strip import chip, strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import bar, card, cards, note, percent, verdict
from bertdemo.ui.workbench import Tab, compare_menu, compared, head_languages, workbench


def draw(visit: Visit) -> Html:
    form = visit.form
    return workbench(
        say("Does B follow A? BERT reads both at once, divided by [SEP], and gives its verdict from [CLS] alone."),
        [
            form.text_box("first", say("Sentence A")),
            element("button.pill", "⇅ ", say("Swap"), data_swap="first second"),
            form.text_box("second", say("Sentence B")),
        ],
        lambda: compared(visit, lambda model: _result(model, form.text("first"), form.text("second"))),
        [example_buttons("next", form), compare_menu(visit)],
    )


def picture(result: Verdict) -> Html:
    return joined(strip(result.encoding, read=[0]), verdict_bars(result), _route(result))


def verdict_name(follows: bool) -> str:
    return say("IsNext: it follows") if follows else say("NotNext: it does not follow")


def verdict_bars(result: Verdict) -> Html:
    return joined(
        verdict(verdict_name(result.follows)),
        bar("IsNext", result.probability, marked=result.follows),
        bar("NotNext", 1 - result.probability, marked=not result.follows),
    )


def _result(model: Bert, first: str, second: str) -> Iterator[Child]:
    forward, backward = model.next_sentence(first, second), model.next_sentence(second, first)
    yield strip(forward.encoding, read=[0])
    yield cards(card(say("A, then B"), verdict_bars(forward)), card(say("B, then A"), verdict_bars(backward)))
    yield _route(forward)
    yield head_languages(model, "next_sentence")
    yield attention_opener(first, second)


def _route(result: Verdict) -> Html:
    """From the bottom up: the input, the encoder, the output vectors, and the one that the head reads."""
    cls, separator = result.encoding.tokens[0], result.encoding.tokens[-1]
    first, second = (result.encoding.segments.count(0) - 2, result.encoding.segments.count(1) - 1)
    unused = say("vectors not read")
    answer = f"{result.label} {percent(max(result.probability, 1 - result.probability))}"
    diagram = element(
        "div.route",
        element("div.head", say("next sentence head"), " → ", element("strong", answer)),
        element("div.vector.used", "↑ ", say("one vector")),
        element("div.vector.unused", unused),
        element("div.encoder", say("Encoder: every token looks at every other, in both sentences")),
        chip(cls),
        chip(Token(0, say("A: {count} tokens, segment 0", count=first))),
        chip(separator._replace(segment=0)),
        chip(Token(0, say("B: {count} tokens, segment 1", count=second), segment=1)),
        chip(separator),
    )
    return card(
        say("Where the verdict comes from"), element("div.strip", diagram), note(say("Read it from the bottom up."))
    )


TAB = Tab("next", message("Next sentence"), draw, examples=("next",))
