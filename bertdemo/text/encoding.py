"""Tokens, and the sequence of them that the model receives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bertdemo.errors import Message
from bertdemo.text.vocabulary import CLS, CONTINUATION, MASK, PAD, SEP


class Token(NamedTuple):
    """`start` and `end` index the text as typed. A token that nobody typed has an empty span."""

    id: int
    text: str
    start: int = 0
    end: int = 0
    segment: int = 0

    @property
    def is_structure(self) -> bool:
        return self.text in (CLS, SEP, PAD)

    @property
    def is_mask(self) -> bool:
        return self.text == MASK

    @property
    def is_typed(self) -> bool:
        return self.end > self.start

    @property
    def continues_word(self) -> bool:
        return self.text.startswith(CONTINUATION)


@dataclass(frozen=True)
class Encoding:
    """One input to the model, and what a reader should know about how it was made."""

    tokens: tuple[Token, ...]
    notices: tuple[Message, ...] = ()

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]

    @property
    def segments(self) -> list[int]:
        return [token.segment for token in self.tokens]

    @property
    def texts(self) -> list[str]:
        return [token.text for token in self.tokens]


def word_groups(tokens: Sequence[Token]) -> list[list[int]]:
    """Positions of the tokens, grouped so that the pieces of one word stay together."""
    groups: list[list[int]] = []
    for position, token in enumerate(tokens):
        if token.continues_word and groups and not tokens[position - 1].is_structure:
            groups[-1].append(position)
        else:
            groups.append([position])
    return groups


def joined(tokens: Sequence[Token]) -> str:
    """Spell the pieces of one word as that word."""
    return tokens[0].text + "".join(token.text.removeprefix(CONTINUATION) for token in tokens[1:])


def fitted_lengths(first: int, second: int, room: int) -> tuple[int, int]:
    """Lengths of a pair that fit in `room` tokens. The longer side is trimmed first."""
    kept_first = min(first, max(room - second, (room + 1) // 2))
    return kept_first, min(second, room - kept_first)
