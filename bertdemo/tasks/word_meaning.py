"""One word's vector in several sentences, layer by layer."""

import re
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F

from bertdemo.errors import InputError, message
from bertdemo.model.encoder import Trace
from bertdemo.tasks.model import Model
from bertdemo.text.encoding import Encoding
from bertdemo.text.limits import checked_text, is_blank

MAX_SENTENCES = 8
_WORDS_AT_ONCE = 1024  # a float32 copy of a whole float16 table would be slow and large
_MAX_CHARACTERS = 2000


@dataclass(frozen=True)
class Use:
    """A word in one sentence."""

    word: str
    encoding: Encoding
    positions: range


@dataclass(frozen=True)
class Meanings:
    uses: tuple[Use, ...]
    vectors: Tensor  # (layers + 1, uses, hidden size), of length 1

    @property
    def cosines(self) -> Tensor:
        return self.vectors @ self.vectors.mT  # (layers + 1, uses, uses)

    @cached_property
    def flat_maps(self) -> Tensor:
        """(layers + 1, uses, 2): the two directions in which a layer's vectors differ most."""
        left, strengths, _ = torch.linalg.svd(self.vectors - self.vectors.mean(1, keepdim=True), full_matrices=False)
        points = (left * strengths[:, None])[..., :2]
        return points * torch.where(points[:, :1] > 0, -1, 1)  # so that the map does not flip between layers


def word_meanings(model: Model, sentences: str, words: str) -> Meanings:
    """`sentences` has one a line, and each holds one of the comma-separated `words`."""
    lines = [
        line
        for line in checked_text(sentences, message("list of sentences"), _MAX_CHARACTERS).splitlines()
        if not is_blank(line)
    ]
    if not 2 <= len(lines) <= MAX_SENTENCES:
        raise InputError("Type from 2 to {limit} sentences, one a line.", limit=MAX_SENTENCES)
    wanted = [
        model.tokenizer.ids([word])[0] for word in re.split("[,，、;；]", checked_text(words, message("word"), 200))
    ]
    uses = tuple(_find(model, line, number, wanted) for number, line in enumerate(lines, start=1))
    vectors = []
    for use in uses:
        model.encode(use.encoding, trace=(trace := Trace()))
        vectors.append(torch.cat(trace.hidden)[:, use.positions.start : use.positions.stop].mean(dim=1))
    return Meanings(uses, F.normalize(torch.stack(vectors, dim=1), dim=-1))


def neighbours(model: Model, vectors: Tensor, count: int = 6) -> list[list[tuple[str, float]]]:
    """For each vector, the tokens whose input embeddings point most nearly the same way."""
    parts = model.network.encoder.embeddings.token.weight.split(_WORDS_AT_ONCE)
    cosines = torch.cat([vectors @ part.T / part.norm(dim=1).clamp_min(1e-9) for part in map(Tensor.float, parts)], 1)
    return [
        [(model.tokenizer.spelling(word), row[word].item()) for word in model.best_words(row, count)] for row in cosines
    ]


def _find(model: Model, line: str, number: int, wanted: list[list[int]]) -> Use:
    encoding = model.frame(model.tokenizer.read(line, message("text"), masks=True))
    ids, tokens = encoding.ids, encoding.tokens
    for start in range(1, len(ids)):
        for word in filter(None, wanted):
            stop = start + len(word)
            if ids[start:stop] == word and not tokens[stop].continues_word:
                return Use(line[tokens[start].start : tokens[stop - 1].end], encoding, range(start, stop))
    raise InputError("Sentence {number} has none of the words. Add its word to the list, after a comma.", number=number)
