"""Accuracy of the heads that pick a label: sentiment, inference and part of speech."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bertdemo.evaluation.held_out import HeldOut, shuffled
from bertdemo.evaluation.parallel import for_each
from bertdemo.evaluation.score import Scores, scored
from bertdemo.tasks.classify import inference, sentiment
from bertdemo.tasks.model import Model
from bertdemo.tasks.tag import Word, tag
from bertdemo.training.records import Tagged, read_records

_SAMPLES_A_SENTENCE = 4  # a sentence holds many words to tag, so fewer are needed


def sentiment_scores(model: Model, data: HeldOut, samples: int) -> Scores:
    for language, records in _records(data, "sentiment", samples):
        if _knows(model.head("sentiment").labels, (record.label for record in records)):
            hits = for_each(lambda record: _same(sentiment(model, *record.texts).label, record.label), records)
            yield from scored(f"sentiment_{language}", hits)


def inference_scores(model: Model, data: HeldOut, samples: int) -> Scores:
    for language, records in _records(data, "nli", samples):
        if _knows(model.head("inference").labels, (record.label for record in records)):
            hits = for_each(lambda record: _same(inference(model, *record.texts).label, record.label), records)
            yield from scored("mnli" if language == "en" else f"inference_{language}", hits)


def tag_scores(model: Model, data: HeldOut, samples: int) -> Scores:
    known = [label.removeprefix("B-") for label in model.head("tag").labels]
    for language, records in _records(data, "pos", max(1, samples // _SAMPLES_A_SENTENCE)):
        if _knows(known, (name for record in records for name in record.tags)):
            by_sentence = for_each(lambda record: tag_hits(tag(model, record.text).words, record), records)
            yield from scored(f"tag_{language}", [hit for hits in by_sentence for hit in hits])


def tag_hits(words: Sequence[Word], truth: Tagged) -> list[bool]:
    """The model finds its own word borders, so each true word takes the tag of the word that covers most of it."""
    return [
        max(words, key=lambda word: min(word.end, end) - max(word.start, start)).tag == name
        for (start, end), name in zip(truth.spans, truth.tags, strict=True)
    ]


def _records(data: HeldOut, kind: str, samples: int) -> Iterator[tuple[str, list[Any]]]:
    for language in data.languages(kind):
        if file := data.file(kind, language):
            yield language, shuffled(read_records(file), file.name)[:samples]


def _knows(labels: Iterable[str], wanted: Iterable[str]) -> bool:
    """A head with other labels, such as spam or named entities, was trained for another task."""
    return not set(map(str.casefold, labels)).isdisjoint(map(str.casefold, wanted))


def _same(label: str, truth: str) -> bool:
    return label.casefold() == truth.casefold()
