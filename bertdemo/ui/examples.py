"""The worked examples of assets/examples.json."""

import json
from dataclasses import dataclass
from functools import cache

from bertdemo.paths import ASSETS
from bertdemo.ui.form import Form, setter
from bertdemo.ui.labels import label_title
from bertdemo.ui.language import say
from bertdemo.ui.markup import Html, element

_SHOWN_CHARACTERS = 60


@dataclass(frozen=True)
class Example:
    language: str
    inputs: dict[str, str]
    expected: str = ""  # what a person would answer
    wrong: bool = False  # whether the bundled model answers otherwise


@cache
def example_sets() -> dict[str, list[Example]]:
    stored = json.loads((ASSETS / "examples.json").read_bytes())
    return {name: [Example(**example) for example in examples] for name, examples in stored.items()}


def opening_inputs(names: tuple[str, ...], language: str) -> dict[str, str]:
    """The first example of each set, in the visitor's language where there is one."""
    firsts = (min(example_sets()[name], key=lambda example: example.language != language) for name in names)
    return {key: value for example in firsts for key, value in example.inputs.items()}


def example_buttons(name: str, form: Form, resets: str = "") -> Html:
    examples = example_sets()[name]
    cleared = dict.fromkeys([*resets.split(), *(key for example in examples for key in example.inputs)], "")
    buttons = []
    for example in examples:
        title = element(
            "span", " ".join(next(iter(example.inputs.values())).split())[:_SHOWN_CHARACTERS], lang=example.language
        )
        wrong = say("The bundled model gets this wrong. Expected: {answer}", answer=label_title(example.expected))
        mark = example.wrong and element("em", "✗ ", wrong)
        shown = all(form.text(key) == value for key, value in example.inputs.items())
        buttons.append(setter([title, mark], cleared | example.inputs, "example", pressed=shown))
    return element("div.examples", element("h3", say("Examples")), buttons, data_key=f"examples-{name}")
