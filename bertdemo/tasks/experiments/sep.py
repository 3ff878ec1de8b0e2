"""[SEP]: remove it, move it, or give both sentences one segment id."""

from dataclasses import replace

from bertdemo.tasks.model import Model
from bertdemo.tasks.next_sentence import Verdict, judge
from bertdemo.text.encoding import Encoding


def border(pair: Encoding) -> int:
    """The position of the [SEP] between the two sentences."""
    return pair.segments.index(1) - 1


def tamper(model: Model, pair: Encoding, moved_to: int | None = None) -> dict[str, Verdict]:
    """Judge a pair as it is and after each change. By default [SEP] moves to the middle of the first sentence."""
    at = border(pair)
    removed = (*pair.tokens[:at], *pair.tokens[at + 1 :])
    moved_to = min(max(1, (at + 1) // 2 if moved_to is None else moved_to), len(removed) - 1)
    moved = (*removed[:moved_to], pair.tokens[at], *removed[moved_to:])
    variants = {
        "intact": pair.tokens,
        "removed": removed,
        "moved": tuple(token._replace(segment=int(position > moved_to)) for position, token in enumerate(moved)),
        "one segment": tuple(token._replace(segment=0) for token in pair.tokens),
        "neither": tuple(token._replace(segment=0) for token in removed),
    }
    return {name: judge(model, replace(pair, tokens=tokens)) for name, tokens in variants.items()}
