"""The text and settings that making data and training share."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache

from bertdemo.errors import InputError, message
from bertdemo.paths import SAMPLES
from bertdemo.text.vocabulary import TokenKind
from bertdemo.training.data import Data
from bertdemo.ui.form import Form
from bertdemo.ui.lab.setup import MAX_TEXT_CHARACTERS, Settings, prepare
from bertdemo.ui.language import LANGUAGES, said, say
from bertdemo.ui.markup import Child, element
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import note

_NUMBERS = {
    "rate": (message("Tokens chosen, %"), range(1, 101)),
    "most_masks": (message("Most masks"), range(1, 129)),
    "masked": (message("Become [MASK], %"), range(101)),
    "random": (message("Become random, %"), range(101)),
    "length": (message("Maximum length"), range(5, 129)),
    "batch": (message("Batch size"), range(2, 33)),
    "seed": (message("Seed"), range(10**6)),
}
_BYTES_A_CHARACTER = 30  # of a prepared text, mostly its vocabulary


def defaults(language: str) -> dict[str, str]:
    return {"sample": language} | {name: str(value) for name, value in asdict(Settings()).items()}


def text_inputs(form: Form) -> Iterator[Child]:
    sample = form.text("sample") in LANGUAGES and text(form)[:160] + "…"
    yield form.pills("sample", {"": say("My text")} | LANGUAGES, batches="")
    label = say("Paste your text, up to {limit:,} characters", limit=MAX_TEXT_CHARACTERS)
    yield form.text_box("corpus", label, 4, resets="sample batches", hint=sample or None)
    chooser = element("input", type="file", accept=".txt,text/plain", data_into="corpus", data_resets="sample batches")
    yield element("label.pill.file", say("Open a .txt file"), chooser)


def setting_inputs(form: Form) -> Iterator[Child]:
    yield form.pills("kind", {"wordpiece": say("word pieces"), "character": say("characters")}, batches="")
    yield element(
        "div.numbers",
        (form.number_box(name, said(title), allowed, "batches") for name, (title, allowed) in _NUMBERS.items()),
    )
    yield note(say("Chosen tokens that become neither stay as they are. A blank line starts a new document."))


def text(form: Form) -> str:
    return _sample(form.text("sample")) if form.text("sample") in LANGUAGES else form.text("corpus")


def kind(form: Form) -> TokenKind:
    return "character" if form.text("kind") == "character" else "wordpiece"


def settings(form: Form) -> Settings:
    chosen = Settings(**{name: form.number(name, title, allowed) for name, (title, allowed) in _NUMBERS.items()})
    if chosen.masked + chosen.random > 100:
        raise InputError("The shares that become [MASK] and random add up to more than 100%.")
    return chosen


def data(visit: Visit) -> Data:
    key = text(visit.form), kind(visit.form)
    return visit.recall("corpus", key, lambda: prepare(*key), lambda _: _BYTES_A_CHARACTER * len(key[0]))


@cache
def _sample(language: str) -> str:
    return (SAMPLES / f"{language}.txt").read_text(encoding="utf-8")
