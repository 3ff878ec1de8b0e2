"""One tab's inputs. The browser keeps them, as text, and sends them all with each request."""

import json
import re
from collections.abc import Collection, Mapping

from bertdemo.errors import InputError, Message
from bertdemo.text.limits import checked_integer
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element

_MOST_LISTED = 600
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Form:
    """Reads the inputs, and draws the controls that set them. A choice that no longer exists falls back."""

    def __init__(self, sent: Mapping[str, str], defaults: Mapping[str, str]) -> None:
        self.sent, self.values = sent, {**defaults, **sent}

    def text(self, name: str) -> str:
        return self.values.get(name, "")

    def flag(self, name: str) -> bool:
        return self.text(name) == "1"

    def choice(self, name: str, options: Collection[str]) -> str:
        return self.text(name) if self.text(name) in options else next(iter(options))

    def integers(self, name: str) -> list[int]:
        return [int(digits) for digits in re.findall(r"\d{1,9}", self.text(name)[: 10 * _MOST_LISTED])]

    def place(self, name: str, places: range, default: int) -> int:
        """A slider's value, or a position in the text."""
        return min(max(next(iter(self.integers(name)), default), places.start), places.stop - 1)

    def number(self, name: str, label: Message, allowed: range) -> int:
        """A number that was typed, and so is refused rather than corrected."""
        try:
            value = float(self.text(name))
        except ValueError:
            raise InputError("Type a number for “{name}”.", name=label) from None
        return checked_integer(value, label, allowed.start, allowed.stop - 1)

    def text_box(self, name: str, label: str, rows: int = 2, resets: str = "", hint: str | None = None) -> Html:
        # The browser still has what it sent. A default is an attribute, because new content would move the caret.
        default = "" if name in self.sent else self.text(name)
        box = element(
            "textarea", name=name, data_default=default, rows=rows, data_resets=resets, placeholder=hint, dir="auto"
        )
        return element("label.field", element("span", label), box, data_key=name)

    def number_box(self, name: str, label: str, allowed: range, resets: str = "") -> Html:
        limits = {"min": allowed.start, "max": allowed.stop - 1}
        box = element("input", type="number", name=name, value=self.text(name)[:20], data_resets=resets, **limits)
        return element("label.field", element("span", label), box, data_key=name)

    def slider(self, name: str, label: str, places: range, value: int, resets: str = "") -> Html:
        limits = {"min": places.start, "max": places.stop - 1}
        track = element("input", type="range", name=name, value=value, data_resets=resets, **limits)
        return element("label.slider", element("span", label), track, element("output", value), data_key=name)

    def switch(self, name: str, label: str, resets: str = "") -> Html:
        box = element("input", type="checkbox", name=name, checked=self.flag(name), data_resets=resets)
        return element("label.switch", box, label, data_key=name)

    def menu(self, name: str, label: str, options: Mapping[str, str]) -> Html:
        chosen = self.choice(name, options)
        entries = (element("option", title, value=key, selected=key == chosen) for key, title in options.items())
        menu = element("select", entries, name=name)
        return element("label.menu", element("span", label), menu, data_key=name)

    def pills(self, name: str, options: Mapping[str, str], **also: str) -> Html:
        chosen = self.choice(name, options)
        buttons = (setter(title, {name: key, **also}, pressed=key == chosen) for key, title in options.items())
        return element("div.pills", buttons, data_key=name)


def setter(content: Child, values: Mapping[str, object], kind: str = "pill", pressed: bool | None = None) -> Html:
    """A button that sets inputs."""
    state = None if pressed is None else str(pressed).lower()
    return element(f"button.{kind}", content, data_set=as_inputs(values), aria_pressed=state)


def opener(label: str, tab: str, values: Mapping[str, object]) -> Html:
    """A button that opens another tab with these inputs."""
    return element("button.link", label, data_open=tab, data_set=as_inputs(values))


def attention_opener(text: str, second: str = "") -> Html:
    values = {"text": text, "second": second, "token": "", "cell": ""}
    return opener(say("See this input's attention"), "attention", values)


def as_inputs(values: Mapping[str, object]) -> str:
    return _ENCODER.encode({name: str(value) for name, value in values.items()})
