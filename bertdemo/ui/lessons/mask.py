"""Lessons on [MASK]: both sides, and 80/10/10."""

from collections.abc import Sequence

from bertdemo.errors import InputError, message
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.experiments.mask import Guess, fill_slot, hide_context
from bertdemo.tasks.fill_mask import read_sentence
from bertdemo.text.encoding import Encoding, Token
from bertdemo.ui.evidence import evidence
from bertdemo.ui.form import Form, as_inputs, setter
from bertdemo.ui.language import say
from bertdemo.ui.lessons.lesson import Lesson, Outcome, movement, yes_or_no
from bertdemo.ui.markup import Child, Html, element
from bertdemo.ui.strip import strip
from bertdemo.ui.widgets import bar, card, note, percent

_FIELDS = {"context": message("Text")}
_SHOWN_CANDIDATES = 3
_LONGEST_TOKENS = 128  # every token gets a softmax over the vocabulary


def _sentence(model: Bert, form: Form) -> tuple[Encoding, int]:
    """The slot is the token at the character that a click chose, or else the middle one."""
    model.head("mask")
    encoding = model.tokenizer.frame(
        read_sentence(model, form.text("context")), max_tokens=min(_LONGEST_TOKENS, model.max_tokens)
    )
    if any(token.is_mask for token in encoding.tokens):
        raise InputError("Type the whole sentence here, without [MASK]. Then click the token to hide.")
    typed = [position for position, token in enumerate(encoding.tokens) if token.is_typed]
    chosen = (position for position in typed if encoding.tokens[position].start in form.integers("slot"))
    return encoding, next(chosen, typed[len(typed) // 2])


def _guess_card(
    title: str, guess: Guess, slot: int, truth: str, *more: Child, captions: Sequence[str] | None = None
) -> Html:
    def extras(position: int, token: Token) -> dict[str, object]:
        clickable = {"data_set": as_inputs({"slot": token.start})} if token.is_typed else {}
        return {"data_unseen": not guess.visible[position], **clickable}

    return card(
        title,
        strip(guess.encoding, read=[slot], extras=extras, captions=captions, legend=bool(more)),
        (
            bar(each.token, each.probability, marked=each.token == truth)
            for each in guess.candidates[:_SHOWN_CANDIDATES]
        ),
        element("p.truth", say("“{token}” gets {share}.", token=truth, share=percent(guess.truth_probability))),
        more,
    )


def _context(model: Bert, form: Form) -> Outcome:
    encoding, slot = _sentence(model, form)
    truth, guesses = encoding.tokens[slot].text, hide_context(model, encoding, slot)
    titles = {"both": say("Both sides"), "left": say("The left side only"), "right": say("The right side only")}
    shares = {name: guess.truth_probability for name, guess in guesses.items()}
    return Outcome(
        say("The model may see only one side of the mask. Which side helps it more to guess “{token}”?", token=truth),
        {"left": say("the left"), "right": say("the right")},
        "left" if shares["left"] >= shares["right"] else "right",
        _guess_card(titles["both"], guesses["both"], slot, truth, note(say("Click a token to hide that one."))),
        element("div.stack", (_guess_card(titles[side], guesses[side], slot, truth) for side in ("left", "right"))),
        say(
            "The true token gets {both} from both sides, {left} from the left and {right} from the right. Reading "
            "both sides at once is what bidirectional means.",
            **{name: percent(share) for name, share in shares.items()},
        ),
        evidence(model, "context", say("guessed right"), titles),
    )


def _slot(model: Bert, form: Form) -> Outcome:
    encoding, slot = _sentence(model, form)
    draw = form.place("draw", range(10**6), 0)
    truth, checks = encoding.tokens[slot].text, fill_slot(model, encoding, slot, draw)
    titles = {
        "masked": say("[MASK] in the slot (80%)"),
        "random": say("A random word (10%)"),
        "kept": say("The true word (10%)"),
    }
    stranger = checks["random"].guess.encoding.tokens[slot].text

    def side(name: str, *more: Child) -> Html:
        check = checks[name]
        tokens = check.guess.encoding.tokens
        captions = [
            share if token.is_typed and not token.is_mask else ""
            for share, token in zip(movement(check.agreement), tokens, strict=True)
        ]
        return _guess_card(titles[name], check.guess, slot, truth, *more, captions=captions)

    return Outcome(
        say(
            "We put “{token}” in the slot, with no [MASK] to warn the model. Will it guess another word there?",
            token=stranger,
        ),
        yes_or_no(),
        "yes" if checks["random"].guess.candidates[0].token != stranger else "no",
        side(
            "masked",
            note(say("Under each token: the probability that the model gives to that very token.")),
            setter(say("Another random word"), {"draw": draw + 1}),
        ),
        element("div.stack", side("random"), side("kept")),
        say(
            "It gives the random word {stranger}, and the true word in the same place {kept}. In training, a chosen "
            "token is sometimes replaced or left alone, so the model learns to check every token.",
            stranger=percent(checks["random"].agreement[slot]),
            kept=percent(checks["kept"].agreement[slot]),
        ),
        evidence(model, "slot", say("the true word comes first"), titles),
    )


LESSONS = (
    Lesson("context", message("Both sides"), "context", _FIELDS, _context),
    Lesson("slot", message("{name}", name="80/10/10"), "context", _FIELDS, _slot),
)
