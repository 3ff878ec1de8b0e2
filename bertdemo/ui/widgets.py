"""Small pieces that the tabs share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bertdemo.ui.markup import Child, Html, element, joined


def percent(share: float) -> str:
    """A softmax is never certain, so rounding must not make it look so."""
    if share < 0.0005:
        return "<0.1%"
    return ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def bar(label: Child, share: float, *, marked: bool = False, sets: str | None = None) -> Html:
    return element(
        ("button" if sets else "div") + ".bar" + ".marked" * marked,
        element("span.label", label),
        element("span.track", element("span.fill", style=f"width:{share:.1%}")),
        element("span.value", percent(share)),
        data_set=sets,
    )


def card(title: Child, *content: Child) -> Html:
    return element("section.card", title is not None and element("h3", title), *content)


def cards(*children: Child) -> Html:
    """Side by side where there is room."""
    return element("div.cards", *children)


def verdict(*content: Child) -> Html:
    return element("p.verdict", *content)


def note(*content: Child) -> Html:
    return element("p.note", *content)


def fold(title: str, *content: Child) -> Html:
    return element("details", element("summary", title), *content)


def table(header: Sequence[Child], rows: Iterable[Sequence[Any]], kind: str = "plain") -> Html:
    """The first cell of each row names it."""
    head = element("tr", (element("th", cell, scope="col") for cell in header))
    body = (
        element("tr", element("th", row[0], scope="row"), (element("td", cell) for cell in row[1:])) for row in rows
    )
    return element("div.scrolls", element(f"table.{kind}", element("thead", head), element("tbody", body)))


def shaded(content: Child, strength: float) -> Html:
    return element("span.shaded", content, style=f"--shade:{max(0, strength):.2f}")


def highlighted(text: str, spans: Iterable[tuple[int, int, str, Mapping[str, object]]]) -> Html:
    """The text as typed, with an element around each (start, end, selector, attributes)."""
    pieces: list[Child] = []
    done = 0
    for start, end, selector, attributes in spans:
        pieces += [text[done:start], element(selector, text[start:end], **attributes)]
        done = end
    return element("div.passage", joined(pieces, text[done:]), dir="auto", tabindex=0)
