"""Tokenised text, held as one flat array of ids."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import replacing
from bertdemo.text.tokenizer import Tokenizer

_SENTENCES_AT_ONCE = 2000


@dataclass(frozen=True)
class Corpus:
    """Sentence i is ids[sentences[i]:sentences[i + 1]]. Document d is sentences documents[d] to documents[d + 1]."""

    ids: NDArray[np.integer]
    sentences: NDArray[np.integer]
    documents: NDArray[np.integer]

    @classmethod
    def build(cls, sentences: Iterable[str], tokenizer: Tokenizer) -> Self:
        ids = array("H" if tokenizer.size <= 1 << 16 else "I")
        sentence_ends, document_ends = array("q", [0]), array("q", [0])
        for texts in batched(sentences, _SENTENCES_AT_ONCE):
            for text, sentence in zip(texts, tokenizer.ids(texts), strict=True):
                if sentence:
                    ids.extend(sentence)
                    sentence_ends.append(len(ids))
                elif not text and document_ends[-1] < len(sentence_ends) - 1:
                    document_ends.append(len(sentence_ends) - 1)
        if document_ends[-1] < len(sentence_ends) - 1:
            document_ends.append(len(sentence_ends) - 1)
        return cls(np.asarray(ids), np.asarray(sentence_ends), np.asarray(document_ends))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls(**safetensors.numpy.load_file(path))
        except safetensors.SafetensorError as error:
            raise SetupError(f"{path} in the cache is damaged. Delete it.") from error

    def save(self, path: Path) -> None:
        arrays = {"ids": self.ids, "sentences": self.sentences, "documents": self.documents}
        with replacing(path) as scratch:
            safetensors.numpy.save_file(arrays, scratch)

    def __len__(self) -> int:
        return len(self.sentences) - 1

    @cached_property
    def followed(self) -> NDArray[np.integer]:
        """The sentences that have a next sentence in their own document."""
        return np.delete(np.arange(len(self), dtype=np.int32), self.documents[1:] - 1)

    def document_of(self, sentence: int) -> range:
        index = int(self.documents.searchsorted(sentence, side="right"))
        return range(self.documents[index - 1], self.documents[index])

    def span(self, start: int, tokens: int, stop: int) -> range:
        """Sentences from `start` that fit in `tokens`: at least one, and none from `stop` on."""
        fitting = int(self.sentences.searchsorted(self.sentences[start] + tokens, side="right")) - 1
        return range(start, min(max(fitting, start + 1), stop))

    def tokens(self, sentences: range) -> list[int]:
        return self.ids[self.sentences[sentences.start] : self.sentences[sentences.stop]].tolist()

    def split(self, sentence: int) -> tuple["Corpus", "Corpus"]:
        """The text before this sentence, and the text from it on."""
        cut = self.sentences[sentence]
        before = np.append(self.documents[self.documents < sentence], sentence)
        after = np.append(0, self.documents[self.documents > sentence] - sentence)
        return (
            Corpus(self.ids[:cut], self.sentences[: sentence + 1], before),
            Corpus(self.ids[cut:], self.sentences[sentence:] - cut, after),
        )
