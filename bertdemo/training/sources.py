"""Where examples come from: a tokenised text, or the records of one labelled file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bertdemo.model.config import HeadName
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.training.corpus import Corpus
from bertdemo.training.examples import Example, classified_example, question_example, tagged_example, text_example
from bertdemo.training.masking import Masking
from bertdemo.training.pairing import Pair, Pairing, draw_pair, draw_passage
from bertdemo.training.questions import Variations, varied
from bertdemo.training.records import Question, Tagged


@dataclass(frozen=True)
class Style:
    """How examples are made. The defaults are BERT's own recipe."""

    max_tokens: int = 128
    masking: Masking = field(default_factory=Masking)
    pairing: Pairing = field(default_factory=Pairing)
    lone_share: float = 0.0  # text shown without a partner, as when someone types one sentence
    paragraph_share: float = 0.0  # text shown as a run of sentences, without a partner
    short_passage_share: float = 0.3  # questions shown with one to three sentences of their passage
    variations: Variations = field(default_factory=Variations)


@dataclass(frozen=True)
class TextSource:
    name: str
    language: str
    corpus: Corpus
    tokenizer: Tokenizer
    task = "text"

    @property
    def size(self) -> int:
        return len(self.corpus)

    @property
    def has_pairs(self) -> bool:
        return len(self.corpus.followed) > 0

    def draw(self, _number: int, style: Style, random: Random) -> Example:
        is_paragraph = style.paragraph_share > 0 and random.random() < style.paragraph_share
        # In a list of lone sentences, the few that happen to have a successor must not be all that is seen.
        pair_share = (1 - style.lone_share) * min(1, 2 * len(self.corpus.followed) / self.size)
        if not is_paragraph and random.random() < pair_share:
            pair = draw_pair(self.corpus, style.max_tokens - 3, style.pairing, random)
            example = text_example(pair, self.tokenizer, style.masking, random)
            # A pair that was cut to fit would give its order away by its ragged ends.
            if style.pairing.ranked and pair.relation == "next" and pair.plain:
                return replace(example, swap=self._swap(pair, style.masking, random))
            return example
        one_sentence_share = 0 if is_paragraph else style.pairing.one_sentence_share
        passage = draw_passage(self.corpus, style.max_tokens - 2, one_sentence_share, random)
        return text_example(passage, self.tokenizer, style.masking, random)

    def _swap(self, pair: Pair, masking: Masking, random: Random) -> Example:
        """It has no verdict of its own to learn: so many false pairs on one topic would drag the true ones down."""
        swap = text_example(Pair(pair.second, pair.first, "swapped"), self.tokenizer, masking, random)
        return replace(swap, targets={head: each for head, each in swap.targets.items() if head == "mask"})


@dataclass(frozen=True)
class LabelledSource:
    name: str
    language: str
    task: HeadName
    records: Sequence[Any]
    tokenizer: Tokenizer
    labels: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.records)

    def draw(self, number: int, style: Style, random: Random) -> Example:
        """Numbers 0, 1, 2, ... visit every record once before any comes again."""
        epoch, place = divmod(number, self.size)
        record = self.records[_shuffled(self.size, epoch)[place]]
        if isinstance(record, Question):
            return self._question(record, style, random)
        if isinstance(record, Tagged):
            return tagged_example(record, self.labels, self.tokenizer, style.max_tokens)
        label = [label.casefold() for label in self.labels].index(record.label.casefold())
        return classified_example(record.texts, self.task, label, self.tokenizer, style.max_tokens)

    def _question(self, record: Question, style: Style, random: Random) -> Example:
        record = varied(record, self.records, style.variations, random)
        sentences = random.choice((1, 1, 2, 2, 3)) if random.random() < style.short_passage_share else None
        return question_example(record, self.tokenizer, style.max_tokens, sentences, random)


Source = TextSource | LabelledSource


@lru_cache(maxsize=32)
def _shuffled(size: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng(epoch).permutation(size)
