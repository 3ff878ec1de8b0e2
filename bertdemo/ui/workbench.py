"""The frame of a tab: a plain sentence, inputs on the left, and the result beside them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bertdemo.errors import InputError, Message
from bertdemo.model.config import HeadName
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.model import HEAD_TITLES, Model
from bertdemo.ui.language import LANGUAGE_TITLES, said, say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.shelf import Loading
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import card, cards, note

POLL_MILLISECONDS = 400

Download = tuple[str, bytes]  # a file's name and content


@dataclass(frozen=True)
class Tab:
    name: str  # as in a link
    title: Message
    draw: Callable[[Visit], Html]
    examples: tuple[str, ...] = ()  # the sets whose first examples fill the inputs
    defaults: Callable[[str], dict[str, str]] = lambda _language: {}
    downloads: dict[str, Callable[[Visit], Download]] = field(default_factory=dict)


def workbench(lead: str, inputs: Child, result: Callable[[], Child], extras: Child = None, top: Child = None) -> Html:
    """On a phone, `extras` go below the result."""
    return joined(
        element("p.lead", lead),
        top,
        element(
            "div.workbench",
            element("div.inputs", inputs),
            element("div.result", guarded(result)),
            element("div.extras", extras, save_button()),
        ),
    )


def save_button() -> Html:
    return element("button.link", say("Save as HTML"), data_download="page")


def guarded(draw: Callable[[], Child]) -> Html:
    """What `draw` gives, or in its place why it cannot."""
    try:
        return joined(draw())
    except Loading as loading:
        progress = element("progress", value=f"{loading.share:.3f}")
        return element("p.notice", said(loading.message), progress, role="status", data_poll=POLL_MILLISECONDS)
    except InputError as error:
        return element("p.problem", said(error.message), role="alert")


def compare_menu(visit: Visit) -> Child:
    others = _other_models(visit)
    return len(others) > 1 and visit.form.menu("compare", say("Compare with"), others)


def compared(visit: Visit, draw: Callable[[Bert], Child]) -> Child:
    """Draw the chosen model's result, and beside it that of the model to compare with."""
    other = visit.form.choice("compare", _other_models(visit))
    if not other:
        return draw(visit.model)

    def column(key: str) -> Html:
        return card(visit.model_titles.get(key), guarded(lambda: draw(visit.open(key))))

    return element("div.comparison", cards(column(visit.model_key), column(other)))


def head_languages(model: Model, head: HeadName) -> Child:
    codes = model.head(head).languages
    names = ", ".join(said(LANGUAGE_TITLES[code]) if code in LANGUAGE_TITLES else code for code in codes)
    if not names:
        return note(say("This model does not record which languages it was trained on."))
    return note(say("The {head} head was trained on: {languages}.", head=HEAD_TITLES[head], languages=names))


def _other_models(visit: Visit) -> dict[str, str]:
    return {"": say("nothing")} | {key: title for key, title in visit.model_titles.items() if key != visit.model_key}
