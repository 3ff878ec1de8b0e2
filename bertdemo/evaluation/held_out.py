"""Seeded samples from the dev files of a data folder. A smaller sample is the start of a larger one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, groupby, islice, pairwise, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from bertdemo.errors import SetupError
from bertdemo.text.limits import MAX_CHARACTERS
from bertdemo.training.documents import END_OF_DOCUMENT, read_sentences
from bertdemo.training.files import DataFile, find_files

Document = list[str]


class Triple(NamedTuple):
    first: str
    successor: str
    stranger: str  # from another document of the same source


class HeldOut:
    def __init__(self, folder: Path) -> None:
        self._files = {file.name: file for file in find_files([folder]) if file.held_out}
        if not self._files:
            raise SetupError(f"{folder} has no dev files, such as text/en/dev/stories.txt. See docs/data.md.")
        self._documents: dict[str, list[Document]] = {}

    def languages(self, kind: str) -> list[str]:
        """The languages that have a dev file under text, qa, sentiment, nli or pos."""
        return sorted({str(file.language) for name, file in self._files.items() if name.startswith(f"{kind}/")})

    def file(self, kind: str, language: str, split: str = "dev") -> DataFile | None:
        return self._files.get(f"{kind}/{language}/{split}")

    def passages(self, language: str, count: int) -> list[Document]:
        """The sentences from a random one to the end of its document, evenly from each source."""
        drawn = []
        for name, documents in self._sources(language):
            starts = [(document, start) for document in documents for start in range(len(document))]
            readable = ((document, start) for document, start in shuffled(starts, name) if _readable(document[start]))
            drawn.append([document[start:] for document, start in islice(readable, count)])
        return evenly(drawn, count)

    def triples(self, language: str, count: int) -> list[Triple]:
        return evenly([islice(_triples(name, documents), count) for name, documents in self._sources(language)], count)

    def _sources(self, language: str) -> Iterator[tuple[str, list[Document]]]:
        for name, file in self._files.items():
            if name.startswith(f"text/{language}/"):
                if name not in self._documents:
                    runs = groupby(read_sentences(file.lines()), key=END_OF_DOCUMENT.__eq__)
                    self._documents[name] = [list(run) for is_border, run in runs if not is_border]
                yield name, self._documents[name]


def shuffled[T](items: Sequence[T], seed: str) -> list[T]:
    return Random(seed).sample(items, len(items))


def evenly[T](groups: Iterable[Iterable[T]], count: int) -> list[T]:
    """Take from each group in turn."""
    return list(islice((item for item in chain.from_iterable(zip_longest(*groups)) if item is not None), count))


def _triples(name: str, documents: list[Document]) -> Iterator[Triple]:
    pairs = [(number, *pair) for number, document in enumerate(documents) for pair in pairwise(document)]
    # Strangers are other pairs' second sentences, so that they differ from true successors only in where they belong.
    strangers = cycle(shuffled(pairs, f"{name} strangers"))
    for number, first, successor in shuffled(pairs, name):
        others = (text for other, _, text in islice(strangers, len(pairs)) if other != number and text != successor)
        if (stranger := next(others, None)) is None:
            return
        if first != successor and all(map(_readable, (first, successor, stranger))):
            yield Triple(first, successor, stranger)


def _readable(sentence: str) -> bool:
    return len(sentence) <= MAX_CHARACTERS and any(map(str.isalnum, sentence))
