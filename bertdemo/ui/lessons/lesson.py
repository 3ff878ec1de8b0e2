"""The shape of every lesson: guess, then see before and after."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bertdemo.errors import Message
from bertdemo.tasks.bert import Bert
from bertdemo.ui.form import Form, setter
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.widgets import cards

_NO_GUESS = "skip"


@dataclass(frozen=True)
class Outcome:
    """`answer` is the key of the option that came true on this input."""

    question: str
    options: Mapping[str, str]
    answer: str
    before: Child
    after: Child
    explanation: Child
    evidence: Child = None


@dataclass(frozen=True)
class Lesson:
    name: str
    title: Message
    examples: str
    fields: Mapping[str, Message]
    run: Callable[[Bert, Form], Outcome]


def present(lesson: Lesson, outcome: Outcome, form: Form, onward: Child) -> Html:
    name = f"{lesson.name}-guess"
    guess = form.text(name)
    options = (
        setter(title, {name: key}, "pill" + ".came-true" * bool(guess and key == outcome.answer), pressed=key == guess)
        for key, title in outcome.options.items()
    )
    skip = not guess and setter(say("Just show me"), {name: _NO_GUESS}, "link")
    question = element("div.question", element("p", outcome.question), element("div.pills", options, skip))
    if not guess:
        return joined(question, cards(outcome.before, element("section.card.veiled", say("Guess first, then see."))))
    praise = {outcome.answer: say("You guessed right."), _NO_GUESS: ""}.get(guess, say("Not this time."))
    happened = say("On this input: {answer}.", answer=outcome.options[outcome.answer])
    return joined(
        question,
        element("p.outcome", element("strong", praise, " ", happened), " ", outcome.explanation, role="status"),
        cards(outcome.before, outcome.after),
        outcome.evidence,
        onward,
    )


def yes_or_no() -> dict[str, str]:
    return {"yes": say("yes"), "no": say("no")}


def movement(shares: list[float]) -> list[str]:
    return [f"{share:.0%}" for share in shares]
