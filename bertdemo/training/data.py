"""Files to sources: a vocabulary, tokenised text, labelled records, and a held-out part of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

from bertdemo.errors import SetupError
from bertdemo.model.config import INFERENCE_LABELS, NEXT_SENTENCE_LABELS, SENTIMENT_LABELS, Head, HeadName
from bertdemo.text.sentences import guess_language
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.training.corpus import Corpus
from bertdemo.training.documents import read_sentences
from bertdemo.training.files import TEXT, DataFile, digest_of
from bertdemo.training.records import Classified, Question, Tagged, head_of, read_records
from bertdemo.training.sources import LabelledSource, Source, TextSource

MAX_LABELS = 1000

_VOCABULARY_CHARACTERS = 4_000_000  # from each file
_VOCABULARY_CHARACTERS_IN_ALL = 60_000_000
_SMALLEST_TO_SPLIT = 30
_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Data:
    train: list[Source]
    held_out: list[Source]
    heads: dict[HeadName, Head]


def vocabulary_texts(files: Sequence[DataFile]) -> list[str]:
    """A bounded sample of the training text, for learning a vocabulary."""
    train = [file for file in files if not file.held_out]
    plain = [file for file in train if file.suffix == TEXT]
    limit = min(_VOCABULARY_CHARACTERS, _VOCABULARY_CHARACTERS_IN_ALL // max(1, len(plain or train)))
    streams = [file.lines() for file in plain] or [map(_text_of, read_records(file)) for file in train]
    texts = [line for stream in streams for line in _first(stream, limit) if line.strip()]
    if not texts:
        cause = "" if train else " Dev files are held out."
        raise SetupError(f"There is no text to train on in {', '.join(str(file.path) for file in files[:3])}.{cause}")
    return texts


def grouped(files: Sequence[DataFile]) -> list[list[DataFile]]:
    """The files of each source. Loose text files of one language make one, with each file a document or more."""
    groups: dict[object, list[DataFile]] = {}
    for file in files:
        is_loose = file.suffix == TEXT and not file.language
        groups.setdefault((_text_language(file), file.held_out) if is_loose else file, []).append(file)
    return list(groups.values())


def read_source(file: DataFile, tokenizer: Tokenizer, cache: Path | None = None, limit: int | None = None) -> Source:
    return read_group([file], tokenizer, cache, limit)


def read_group(
    files: Sequence[DataFile], tokenizer: Tokenizer, cache: Path | None = None, limit: int | None = None
) -> Source:
    """Read one of `grouped`'s groups. Each text is cut after `limit` characters, and token ids are kept in `cache`."""
    first = files[0]
    if first.suffix != TEXT:
        records = read_records(first)
        language = first.language or guess_language(" ".join(map(_text_of, records[:50])))
        return LabelledSource(first.name, language, head_of(records[0]), records, tokenizer)
    name = first.name + f" and {len(files) - 1} more" * (len(files) > 1)
    stored = cache and cache / f"{_cache_key(files, tokenizer, limit)}.safetensors"
    if stored and stored.exists():
        return TextSource(name, _text_language(first), Corpus.load(stored), tokenizer)
    sentences = chain.from_iterable(read_sentences(_first(file.lines(), limit)) for file in files)
    corpus = Corpus.build(sentences, tokenizer)
    if stored:
        corpus.save(stored)
    return TextSource(name, _text_language(first), corpus, tokenizer)


def gather(train: Sequence[Source], held_out: Sequence[Source], known: dict[HeadName, Head]) -> Data:
    """Name the heads that this data trains. A task with no held-out file gives up a tenth of its data."""
    train, held_out = [source for source in train if source.size], [source for source in held_out if source.size]
    if not train:
        raise SetupError("There is no text to train on.")
    heads = _heads(train, known)
    covered = {source.task for source in held_out}
    parts = [(source, None) if source.task in covered else _split(source) for source in train]
    held_out = [source for source in held_out if source.task == "text" or source.task in heads]
    held_out += [spare for _, spare in parts if spare]
    return Data([_labelled(kept, heads) for kept, _ in parts], [_labelled(source, heads) for source in held_out], heads)


def _first(lines: Iterable[str], characters: int | None) -> Iterator[str]:
    seen = 0
    for line in lines:
        if characters is not None and seen >= characters:
            return
        seen += len(line)
        yield line


def _text_language(file: DataFile) -> str:
    return file.language or guess_language("".join(islice(file.lines(), 50)))


def _cache_key(files: Sequence[DataFile], tokenizer: Tokenizer, limit: int | None) -> str:
    return digest_of(([file.digest() for file in files], limit, tokenizer.backend.to_str()))


def _text_of(record: Any) -> str:
    if isinstance(record, Question):
        return f"{record.question} {record.context}"
    return " ".join(record.texts) if isinstance(record, Classified) else record.text


def _split(source: Source) -> tuple[Source, Source | None]:
    spare = min(source.size // 10, _MOST_HELD_OUT)
    if source.size < _SMALLEST_TO_SPLIT:
        return source, None
    if isinstance(source, TextSource):
        kept, rest = source.corpus.split(source.size - spare)
        if source.has_pairs and not len(kept.followed):
            return source, None
        return replace(source, corpus=kept), replace(source, corpus=rest)
    records = Random(0).sample(source.records, source.size)
    return replace(source, records=records[spare:]), replace(source, records=records[:spare])


def _heads(sources: Sequence[Source], known: dict[HeadName, Head]) -> dict[HeadName, Head]:
    heads: dict[HeadName, Head] = {}
    if texts := [source for source in sources if isinstance(source, TextSource)]:
        heads["mask"] = Head(languages=_languages(texts))
    if paired := [source for source in texts if source.has_pairs]:
        heads["next_sentence"] = Head(NEXT_SENTENCE_LABELS, _languages(paired))
    labelled = [source for source in sources if isinstance(source, LabelledSource)]
    for task in dict.fromkeys(source.task for source in labelled):
        group = [source for source in labelled if source.task == task]
        records = [record for source in group for record in source.records]
        abstains = task == "answer" and any(record.span is None for record in records)
        labels = () if task == "answer" else _labels(group[0].name, records, known.get(task, Head()).labels)
        heads[task] = Head(labels, _languages(group), abstains)
    return heads


def _languages(sources: Sequence[Source]) -> tuple[str, ...]:
    return tuple(sorted({source.language for source in sources}))


def _labels(name: str, records: Sequence[Any], known: tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(records[0], Tagged):
        tags = sorted({tag for record in records for tag in record.tags})
        found = [f"{prefix}-{tag}" for tag in tags for prefix in "BI"]
    else:
        # "Spam" and "spam" are one label, spelled as it first appears.
        found = sorted(
            {record.label.casefold(): record.label for record in reversed(records)}.values(), key=str.casefold
        )
    if not 2 <= len(found) <= MAX_LABELS:
        raise SetupError(f"{name} needs from 2 to {MAX_LABELS:,} different labels, and has {len(found):,}.")
    for usual in (known, SENTIMENT_LABELS, INFERENCE_LABELS):
        if set(map(str.casefold, usual)) == set(map(str.casefold, found)):
            return usual
    return tuple(found)


def _labelled(source: Source, heads: dict[HeadName, Head]) -> Source:
    if isinstance(source, TextSource):
        return source
    labels = heads[source.task].labels
    folded = set(map(str.casefold, labels))
    for record in source.records:
        if isinstance(record, Classified) and record.label.casefold() not in folded:
            raise SetupError(f"{source.name} has the label {record.label!r}, which the training data lacks.")
        if isinstance(record, Tagged) and (unknown := [tag for tag in record.tags if f"B-{tag}" not in labels]):
            raise SetupError(f"{source.name} has the tag {unknown[0]!r}, which the training data lacks.")
    return replace(source, labels=labels)
