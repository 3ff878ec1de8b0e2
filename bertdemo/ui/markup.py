"""Build HTML. Every plain string is escaped, so what a visitor types stays text."""

from collections.abc import Iterable
from html import escape
from typing import Union


class Html(str):
    """Markup that is already safe."""


Child = Union[str, int, None, Iterable["Child"]]  # noqa: UP007 (a recursive alias cannot use |)


def element(selector: str, *children: Child, **attributes: object) -> Html:
    """`element("p.note", text, data_key=1)` is `<p class="note" data-key="1">text</p>`."""
    tag, *classes = selector.split(".")
    opening = f'{tag} class="{" ".join(classes)}"' if classes else tag
    for name, value in attributes.items():
        if value is not None and value is not False:
            opening += f' {name.replace("_", "-")}="{"" if value is True else escape(str(value))}"'
    return Html(f"<{opening}>" if tag == "input" else f"<{opening}>{joined(*children)}</{tag}>")


def joined(*children: Child) -> Html:
    """None and False add nothing, so that `condition and element(...)` can be a child."""
    parts: list[str] = []
    for child in children:
        if isinstance(child, Html):
            parts.append(child)
        elif child is not None and child is not False:
            parts.append(escape(str(child)) if isinstance(child, str | int) else joined(*child))
    return Html("".join(parts))
