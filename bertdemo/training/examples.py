"""One training example: the ids that go in, and what each head should say."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from bertdemo.model.config import IS_NEXT, NOT_NEXT, HeadName
from bertdemo.text.encoding import Encoding, Token
from bertdemo.text.limits import MAX_QUESTION_TOKENS
from bertdemo.text.sentences import sentence_borders
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.training.masking import Masked, Masking, mask_tokens
from bertdemo.training.pairing import Pair
from bertdemo.training.records import Question, Tagged


@dataclass(frozen=True)
class Example:
    ids: list[int]
    segments: list[int]
    targets: dict[HeadName, list[tuple[int, int]]] = field(default_factory=dict)  # (position, label)
    answer: tuple[int, int] | None = None  # first and last position; (0, 0) points at [CLS]
    masked: Masked | None = None
    swap: "Example | None" = None  # the same pair the other way round, which should score lower


def text_example(text: Pair | list[int], tokenizer: Tokenizer, masking: Masking, random: Random) -> Example:
    """A pre-training example: a pair or a lone passage, with fresh masks."""
    targets: dict[HeadName, list[tuple[int, int]]] = {}
    parts = [text.first, text.second] if isinstance(text, Pair) else [text]
    if isinstance(text, Pair):
        targets["next_sentence"] = [(0, IS_NEXT if text.relation == "next" else NOT_NEXT)]
    ids, segments = [tokenizer.cls.id], [0]
    for segment, part in enumerate(parts):
        ids += [*part, tokenizer.sep.id]
        segments += [segment] * (len(part) + 1)
    masked = mask_tokens(ids, tokenizer, masking, random)
    if masked.positions:
        targets["mask"] = list(zip(masked.positions, masked.labels, strict=True))
    return Example(masked.ids, segments, targets, masked=masked)


def classified_example(texts: Sequence[str], head: HeadName, label: int, tokenizer: Tokenizer, room: int) -> Example:
    encoding = tokenizer.frame(*(Encoding(tuple(tokenizer.split(text))) for text in texts), max_tokens=room)
    return Example(encoding.ids, encoding.segments, {head: [(0, label)]})


def tagged_example(record: Tagged, labels: Sequence[str], tokenizer: Tokenizer, room: int) -> Example:
    """The first token of a word takes B- and its tag, and the others take I-."""
    encoding = tokenizer.frame(Encoding(tuple(tokenizer.split(record.text))), max_tokens=room)
    ends = [end for _, end in record.spans]
    targets, previous = [], -1
    for position, token in enumerate(encoding.tokens[1:-1], start=1):
        word = min(bisect_right(ends, token.start), len(ends) - 1)
        targets.append((position, labels.index(f"{'I' if word == previous else 'B'}-{record.tags[word]}")))
        previous = word
    return Example(encoding.ids, encoding.segments, {"tag": targets})


def question_example(
    record: Question, tokenizer: Tokenizer, room: int, sentences: int | None, random: Random
) -> Example:
    """Show the question with the part of its passage that matters: a few `sentences`, or all that fits."""
    question = tokenizer.split(record.question)[: min(MAX_QUESTION_TOKENS, room // 2)]
    passage = tokenizer.split(record.context)
    first, last = _answer_tokens(passage, record.span) if record.span else _likest_tokens(passage, question)
    if sentences:
        start, stop = _sentences_around(record.context, passage, first, last, sentences, random)
    else:
        start, stop = 0, len(passage)
    size = room - len(question) - 3
    if stop - start > size:
        earliest = min(max(start, last + 1 - size), first)
        start = random.randint(earliest, max(earliest, min(first, stop - size)))
        stop = start + size
    encoding = tokenizer.frame(Encoding(tuple(question)), Encoding(tuple(passage[start:stop])), max_tokens=room)
    shift = len(question) + 2 - start
    answer = (first + shift, min(last, stop - 1) + shift) if record.span and passage else (0, 0)
    return Example(encoding.ids, encoding.segments, answer=answer)


def _answer_tokens(passage: list[Token], span: tuple[int, int]) -> tuple[int, int]:
    inside = [index for index, token in enumerate(passage) if token.end > span[0] and token.start < span[1]] or [0]
    return inside[0], inside[-1]


def _likest_tokens(passage: list[Token], question: list[Token], reach: int = 8) -> tuple[int, int]:
    """Where an unanswerable question seems to be answered, which is the part to learn from."""
    asked, ids = {token.id for token in question}, [token.id for token in passage]
    best = max(range(len(ids)), key=lambda at: len(asked.intersection(ids[max(0, at - reach) : at + reach])), default=0)
    return best, best


def _sentences_around(
    text: str, passage: list[Token], first: int, last: int, count: int, random: Random
) -> tuple[int, int]:
    starts = sentence_borders(text, passage)
    low, high = bisect_right(starts, first) - 1, min(bisect_right(starts, last), len(starts) - 1)
    low = max(0, low - random.randrange(count))
    high = min(len(starts) - 1, max(high, low + count))
    return starts[low], starts[high]
