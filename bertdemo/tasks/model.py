"""A network with its tokenizer: what every task is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from bertdemo.errors import InputError, message
from bertdemo.model.config import Head, HeadName
from bertdemo.model.encoder import Trace
from bertdemo.model.heads import Network
from bertdemo.text.encoding import Encoding
from bertdemo.text.tokenizer import Tokenizer

HEAD_TITLES = {
    "mask": message("masked word"),
    "next_sentence": message("next sentence"),
    "answer": message("answer span"),
    "sentiment": message("sentiment"),
    "tag": message("part of speech"),
    "inference": message("inference"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    network: Network
    tokenizer: Tokenizer
    name: str = ""
    folder: Path | None = None

    @property
    def heads(self) -> dict[HeadName, Head]:
        return self.network.config.heads

    @property
    def max_tokens(self) -> int:
        return self.network.config.shape.max_tokens

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())

    def head(self, name: HeadName) -> Head:
        if name not in self.heads:
            raise InputError("This model has no {head} head, so it cannot answer here.", head=HEAD_TITLES[name])
        return self.heads[name]

    def frame(self, first: Encoding, second: Encoding | None = None) -> Encoding:
        return self.tokenizer.frame(first, second, max_tokens=self.max_tokens)

    @torch.inference_mode()
    def encode(
        self,
        encoding: Encoding,
        *,
        positions: Sequence[int] | None = None,
        visible: Sequence[bool] | None = None,
        read_at: list[int] | None = None,
        trace: Trace | None = None,
    ) -> Tensor:
        """One forward pass: (tokens, hidden size). `visible` says which tokens may be looked at."""
        return self.network.encoder(
            torch.tensor([encoding.ids]),
            torch.tensor([encoding.segments]).clamp(max=self.network.config.segments - 1),
            None if positions is None else torch.tensor([positions]),
            None if visible is None else torch.tensor([[visible]]),
            read_at,
            trace,
        )[0]

    @torch.inference_mode()
    def scores(self, head: HeadName, vectors: Tensor) -> Tensor:
        self.head(head)
        return self.network.scores(head, vectors)

    def probabilities(self, head: HeadName, vectors: Tensor) -> Tensor:
        return self.scores(head, vectors).softmax(dim=-1)

    def best_words(self, scores: Tensor, count: int) -> list[int]:
        """The highest-scoring token ids that are fit to offer to a reader."""
        return scores.index_fill(0, self._not_words, -torch.inf).topk(min(count, self.word_count)).indices.tolist()

    def rank(self, scores: Tensor, token_id: int) -> int:
        """The place of a token among those that `best_words` offers, from 1."""
        return int((scores.index_fill(0, self._not_words, -torch.inf) > scores[token_id]).sum()) + 1

    @property
    def word_count(self) -> int:
        return self.network.config.vocab_size - len(self._not_words)

    @cached_property
    def _not_words(self) -> Tensor:
        return torch.tensor(
            [token for token in range(self.network.config.vocab_size) if not self.tokenizer.is_word(token)]
        )
