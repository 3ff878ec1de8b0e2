"""The lesson on [SEP] and the segments."""

from bertdemo.errors import message
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.experiments.sep import tamper
from bertdemo.tasks.next_sentence import read_pair
from bertdemo.text.encoding import Encoding, Token
from bertdemo.ui.evidence import evidence
from bertdemo.ui.form import Form, as_inputs
from bertdemo.ui.language import say
from bertdemo.ui.lessons.lesson import Lesson, Outcome
from bertdemo.ui.strip import strip
from bertdemo.ui.tabs.next_sentence import verdict_bars
from bertdemo.ui.widgets import bar, card, note, percent

PAIR_FIELDS = {"first": message("Sentence A"), "second": message("Sentence B")}


def read_fields(model: Bert, form: Form) -> Encoding:
    model.head("next_sentence")
    return model.frame(*read_pair(model, form.text("first"), form.text("second")))


def _separator(model: Bert, form: Form) -> Outcome:
    verdicts = tamper(model, read_fields(model, form), next(iter(form.integers("border")), None))
    titles = {
        "intact": say("As trained"),
        "removed": say("[SEP] removed"),
        "moved": say("[SEP] moved"),
        "one segment": say("One segment id"),
        "neither": say("No [SEP] and one segment id"),
    }
    intact, changes = verdicts["intact"], ("removed", "moved", "one segment")
    largest = max(changes, key=lambda name: abs(verdicts[name].probability - intact.probability))
    moved_to = verdicts["moved"].encoding.segments.index(1) - 1

    def movable(position: int, token: Token) -> dict[str, object]:
        return {"data_set": as_inputs({"border": position - (position > moved_to)})} if token.is_typed else {}

    after = (
        card(
            titles[name],
            strip(verdicts[name].encoding, read=[0], legend=False, extras=movable if name == "moved" else None),
            bar("IsNext", verdicts[name].probability),
            name == "moved" and note(say("Click a token to put [SEP] before it. The segments follow.")),
        )
        for name in (*changes, "neither")
    )
    flipped = sum(verdicts[name].follows != intact.follows for name in (*changes, "neither"))
    return Outcome(
        say("Which change moves the verdict on this pair the most?"),
        {name: titles[name] for name in changes},
        largest,
        card(titles["intact"], strip(intact.encoding, read=[0]), verdict_bars(intact)),
        after,
        say(
            "IsNext goes from {before} to {after}, and {count} of the 4 changes turn the verdict round. [SEP] and the "
            "segment ids both mark the border, so one can stand in for the other.",
            before=percent(intact.probability),
            after=percent(verdicts[largest].probability),
            count=flipped,
        ),
        evidence(model, "separator", say("verdict right (chance is 50%)"), titles),
    )


LESSONS = (Lesson("separator", message("The border"), "next", PAIR_FIELDS, _separator),)
