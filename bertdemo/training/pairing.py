"""Pairs for next-sentence prediction: half true, half false."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from bertdemo.text.encoding import fitted_lengths
from bertdemo.training.corpus import Corpus

Relation = Literal["next", "other document", "same document", "swapped", "repeated"]

_TRIES = 10


@dataclass(frozen=True)
class Pairing:
    one_sentence_share: float = 0.5  # the other pairs fill the room with runs of sentences
    # Shares of the false pairs. The rest take their second half from another document, as BERT's do.
    swapped_share: float = 0.0
    same_document_share: float = 0.0
    repeated_share: float = 0.0
    ranked: bool = False  # each plain true pair comes with its swap, so that only their order tells them apart


@dataclass(frozen=True)
class Pair:
    first: list[int]
    second: list[int]
    relation: Relation
    plain: bool = False  # one whole sentence each


def draw_pair(corpus: Corpus, room: int, pairing: Pairing, random: Random) -> Pair:
    """Draw a pair of at most `room` tokens from a corpus in which some sentence has a successor."""
    start = int(corpus.followed[random.randrange(len(corpus.followed))])
    document = corpus.document_of(start)
    side = 0 if random.random() < pairing.one_sentence_share else room // 2
    first_span = corpus.span(start, side, document.stop - 1)
    second_span = corpus.span(first_span.stop, side, document.stop)
    first, second = corpus.tokens(first_span), corpus.tokens(second_span)

    relation = _draw_relation(pairing, random)
    if relation == "other document" and len(document) == len(corpus):
        relation = "same document"
    if relation in ("other document", "same document"):
        within = document if relation == "same document" else None
        # As long as the true successor, so that length does not give the label away.
        stranger = _draw_stranger(corpus, first_span, second_span, within, side and len(second), random)
        second, relation = (stranger, relation) if stranger else (second, "swapped")
    if relation in ("swapped", "repeated") and first == second:
        relation = "next"
    if relation == "swapped":
        first, second = second, first
    elif relation == "repeated":
        second = first
    kept_first, kept_second = fitted_lengths(len(first), len(second), room)
    plain = not side and len(first) + len(second) <= room
    return Pair(first[-kept_first:], second[:kept_second], relation, plain)


def draw_passage(corpus: Corpus, room: int, one_sentence_share: float, random: Random) -> list[int]:
    """Draw text that stands alone, as it does when someone types one sentence."""
    start = random.randrange(len(corpus))
    size = 0 if random.random() < one_sentence_share else room
    return corpus.tokens(corpus.span(start, size, corpus.document_of(start).stop))[:room]


def _draw_relation(pairing: Pairing, random: Random) -> Relation:
    if random.random() < 0.5:
        return "next"
    hard: dict[Relation, float] = {
        "swapped": pairing.swapped_share,
        "same document": pairing.same_document_share,
        "repeated": pairing.repeated_share,
    }
    return random.choices([*hard, "other document"], [*hard.values(), 1 - sum(hard.values())])[0]


def _draw_stranger(
    corpus: Corpus, first: range, successor: range, within: range | None, tokens: int, random: Random
) -> list[int] | None:
    """Text that does not follow `first`, from `within` or else from another document. None if there is none."""
    own = corpus.document_of(first.start)
    following = corpus.tokens(successor[:1])
    for _ in range(_TRIES):
        if within:
            start = random.choice(within)
        else:
            start = random.randrange(len(corpus) - len(own))
            start += len(own) if start >= own.start else 0
        if first.start <= start < successor.stop or corpus.tokens(range(start, start + 1)) == following:
            continue
        stop = first.start if within and start < first.start else corpus.document_of(start).stop
        return corpus.tokens(corpus.span(start, tokens, stop))
    return None
