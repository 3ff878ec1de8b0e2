"""Question answering."""

from collections.abc import Iterator

from bertdemo.errors import message
from bertdemo.tasks.answer import Answer
from bertdemo.tasks.bert import Bert
from bertdemo.text.vocabulary import CLS
from bertdemo.ui import figures
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.form import attention_opener
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.strip import strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import bar, card, cards, highlighted, note, percent, verdict
from bertdemo.ui.workbench import Tab, compare_menu, compared, head_languages, workbench

_MOST_TICKS = 48


def draw(visit: Visit) -> Html:
    form = visit.form
    return workbench(
        say("BERT does not write an answer. It points at where one starts and ends, or at [CLS] for no answer."),
        [form.text_box("question", say("Question"), 1), form.text_box("passage", say("Passage"), 6)],
        lambda: compared(visit, lambda model: _result(model, form.text("question"), form.text("passage"))),
        [example_buttons("answer", form), compare_menu(visit)],
    )


def picture(result: Answer, passage: str | None = None) -> Html:
    found: list[tuple[int, int, str, dict[str, str]]]
    found = [] if result.start is None or result.end is None else [(result.start, result.end, "mark", {})]
    return joined(
        verdict(
            element("span.answer", result.text or say("No answer")), " ", element("small", percent(result.probability))
        ),
        _reason(result),
        passage and highlighted(passage, found),
        strip(result.encoding, read=_read_positions(result)),
        card(say("Where the answer starts and ends"), _distributions(result), _explanation()),
        cards(card(say("Candidate spans"), _candidates(result)), card(say("The raw best start and end"), _raw(result))),
    )


def _result(model: Bert, question: str, passage: str) -> Child:
    result = model.answer(question, passage)
    window = passage[result.passage[result.shown[0]].start : result.passage[result.shown[-1]].end]
    return picture(result, passage), head_languages(model, "answer"), attention_opener(question, window)


def _reason(result: Answer) -> Child:
    if result.decoded.reason == "cls wins":
        return note(say("[CLS] outscores every span of the passage."))
    if result.decoded.reason == "end before start":
        return note(say("This model never learned to point at [CLS], so an end before the start counts as no answer."))
    return None


def _read_positions(result: Answer) -> set[int]:
    if result.text is None:
        return {0}
    passage = [
        (position, token) for position, token in enumerate(result.encoding.tokens) if token.segment and token.is_typed
    ]
    return {position for position, token in passage if token.start == result.start or token.end == result.end}


def _candidates(result: Answer) -> Iterator[Child]:
    for span in result.candidates:
        yield bar(span.text, span.probability, marked=(span.start, span.end) == (result.start, result.end))
    yield bar(say("No answer"), result.decoded.no_answer_probability, marked=result.text is None)


def _raw(result: Answer) -> Iterator[Child]:
    start, end = result.decoded.raw
    for column, (title, place) in enumerate([(say("start"), start), (say("end"), end)]):
        token = f"{result.passage[place - 1].text} ({place})" if place else CLS
        yield bar(f"{title}: {token}", result.decoded.probabilities[place, column].item())
    if end < start:
        yield element("p.notice", say("The best end comes before the best start: the classic sign of no answer."))
    yield note(
        say(
            "Each is chosen alone, and the number is its place in the passage. A span needs its start first, and "
            "scores the product of the two."
        )
    )


def _explanation() -> Html:
    return note(
        say(
            "The head is two learned vectors, one for the start and one for the end. Each is dotted with every "
            "token's output vector, and a softmax turns those scores into probabilities."
        )
    )


def _distributions(result: Answer) -> Html:
    places = [0, *(place + 1 for place in result.shown)]
    tokens = figures.TokenAxis([CLS, *(result.passage[place].text for place in result.shown)], most_ticks=_MOST_TICKS)
    probabilities = result.decoded.probabilities[places].T
    rows = [say("start"), say("end")]
    trace = figures.heatmap(
        probabilities,
        "%{x}<br>%{y}: %{z:.1%}",
        x=tokens.names,
        y=rows,
        colorscale=figures.SEQUENTIAL,
        zmin=0,
        zmax=probabilities.max().item(),
        colorbar=figures.colour_bar(say("probability")) | {"tickformat": ".0%", "nticks": 3},
    )
    drawn = figures.figure(
        "distributions",
        say("Where the answer starts and ends"),
        [trace],
        tokens.margin + 90,
        xaxis=tokens.layout(say("token of the passage"), side="top", tickangle=-60),
        yaxis=figures.axis(say("vector"), autorange="reversed"),
        margin=figures.margin(left=100, bottom=10, top=tokens.margin, right=80),
    )
    # On a phone the tokens scroll sideways, because they would overlap.
    return element(
        "div.scrolls", element("div", drawn, style=f"min-width:{180 + 13 * min(len(places), _MOST_TICKS)}px")
    )


TAB = Tab("answer", message("Question answering"), draw, examples=("answer",))
