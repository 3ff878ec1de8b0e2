"""Vary a question, so that the answer head meets the near misses and long passages that people type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random

from bertdemo.text.sentences import sentence_spans
from bertdemo.training.records import Question


@dataclass(frozen=True)
class Variations:
    """Shares of the questions. The first three have no answer."""

    unrelated: float = 0.0  # set against another passage
    renamed: float = 0.0  # about another name or number than the passage is
    answer_removed: float = 0.0
    padded: float = 0.0  # with other passages before and after its own


def varied(record: Question, records: Sequence[Question], shares: Variations, random: Random) -> Question:
    """The record itself, where the variation that was drawn does not suit it."""
    other, last = random.choice(records), random.choice(records)
    if record.context in (other.context, last.context):
        return record
    chance = random.random()
    if (chance := chance - shares.unrelated) < 0:
        return Question(record.question, other.context, [], None)
    if (chance := chance - shares.renamed) < 0:
        return _renamed(record, _names(other.question) + _names(last.question), random)
    if (chance := chance - shares.answer_removed) < 0:
        return _without_answer(record)
    if chance < shares.padded:
        return _padded(record, [other.context, last.context], random)
    return record


def answer_sentences(record: Question) -> tuple[int, int]:
    """The characters of the sentences that hold the answer. Without an answer, the whole passage."""
    first, last = record.span or (0, len(record.context))
    kept = [(start, end) for start, end in sentence_spans(record.context) if start < last and end > first]
    return kept[0][0], kept[-1][1]


def _names(question: str) -> list[str]:
    """Runs of capitalised words or numbers, after the first word."""
    words = re.findall(r"\w+", question)[1:]
    runs = groupby(words, lambda word: len(word) > 1 and (word[0].isupper() or word.isdigit()))
    return [name for is_name, run in runs if is_name and (name := " ".join(run)) in question]


def _renamed(record: Question, names: Sequence[str], random: Random) -> Question:
    start, end = answer_sentences(record)
    swaps = [
        (old, new)
        for old in _names(record.question)
        for new in names
        if old in record.context[start:end] and new not in record.context and old.isdigit() == new.isdigit()
    ]
    if not (swaps and record.span):
        return record
    return Question(record.question.replace(*random.choice(swaps)), record.context, [], None)


def _without_answer(record: Question) -> Question:
    start, end = answer_sentences(record)
    rest = (record.context[:start] + record.context[end:]).strip()
    if not rest or any(answer.casefold() in rest.casefold() for answer in record.answers):
        return record
    return Question(record.question, rest, [], None)


def _padded(record: Question, passages: list[str], random: Random) -> Question:
    place = random.randint(0, len(passages))
    shift = sum(len(passage) + 1 for passage in passages[:place])
    context = " ".join([*passages[:place], record.context, *passages[place:]])
    return replace(record, context=context, span=record.span and (record.span[0] + shift, record.span[1] + shift))
