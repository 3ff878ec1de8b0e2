"""[MASK]: hide one side of the context, or put something else in the slot."""

from dataclasses import dataclass, replace
from random import Random

import torch

from bertdemo.tasks.fill_mask import Candidate, candidates, masked
from bertdemo.tasks.model import Model
from bertdemo.text.encoding import Encoding, Token


@dataclass(frozen=True)
class Guess:
    encoding: Encoding
    visible: list[bool]
    candidates: tuple[Candidate, ...]
    truth_probability: float  # of the token that stood in the slot


@dataclass(frozen=True)
class Check:
    guess: Guess
    agreement: list[float]  # for each token, the probability that the model gives to that very token


def hide_context(model: Model, encoding: Encoding, slot: int) -> dict[str, Guess]:
    """Guess the token at `slot` from both sides, from its left alone and from its right alone."""
    truth, shown = encoding.tokens[slot], _with(encoding, slot, masked(model, encoding.tokens[slot]))
    sides = {"both": range(len(shown)), "left": range(slot + 1), "right": range(slot, len(shown))}
    guesses = {}
    for name, side in sides.items():
        visible = [position in side or token.is_structure for position, token in enumerate(shown.tokens)]
        probabilities = model.probabilities("mask", model.encode(shown, visible=visible, read_at=[slot])[0])
        guesses[name] = Guess(shown, visible, candidates(model, probabilities, 5), probabilities[truth.id].item())
    return guesses


def fill_slot(model: Model, encoding: Encoding, slot: int, seed: int = 0) -> dict[str, Check]:
    """Show the slot in each of the three ways that training does, and ask about every token."""
    truth = encoding.tokens[slot]
    stranger = model.tokenizer.token(model.tokenizer.random_word(Random(seed * model.tokenizer.size + truth.id)))
    stand_ins = {
        "masked": masked(model, truth),
        "random": truth._replace(id=stranger.id, text=stranger.text),
        "kept": truth,
    }
    checks = {}
    for name, token in stand_ins.items():
        shown = _with(encoding, slot, token)
        probabilities = model.probabilities("mask", model.encode(shown))
        guess = Guess(
            shown, [True] * len(shown), candidates(model, probabilities[slot], 5), probabilities[slot, truth.id].item()
        )
        checks[name] = Check(guess, probabilities[torch.arange(len(shown)), shown.ids].tolist())
    return checks


def _with(encoding: Encoding, slot: int, token: Token) -> Encoding:
    return replace(encoding, tokens=(*encoding.tokens[:slot], token, *encoding.tokens[slot + 1 :]))
