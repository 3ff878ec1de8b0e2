"""The way in: vocabularies, the three embeddings, and [PAD]."""

import re
from dataclasses import dataclass
from functools import lru_cache

from torch import Tensor
from torch.nn import functional as F

from bertdemo.model.encoder import Trace
from bertdemo.tasks.model import Model
from bertdemo.text.encoding import Encoding, Token, joined, word_groups
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import CONTINUATION, UNK

PADS = 10

_CHINESE_RUN = re.compile("[\u3400-\u9fff]+")


@dataclass(frozen=True)
class Reading:
    """A text under one kind of vocabulary."""

    vocabulary_size: int
    tokens: tuple[Token, ...]

    @property
    def unknown(self) -> int:
        return sum(token.text == UNK for token in self.tokens)


def embedding_parts(model: Model, encoding: Encoding) -> dict[str, Tensor]:
    """The token, segment and position embeddings, and their sum: (tokens, hidden size) each."""
    model.encode(encoding, read_at=[0], trace=(trace := Trace()))
    parts = {name: vectors[0] for name, vectors in trace.embeddings.items()}
    return parts | {"sum": parts["token"] + parts["segment"] + parts["position"]}


def readings(tokenizer: Tokenizer, text: str) -> dict[str, Reading]:
    """Read with only the vocabulary's single characters, with all of it, and with only its whole words."""
    pieces = tokenizer.split(text)
    words = [[pieces[place] for place in group] for group in word_groups(pieces)]
    characters = [
        _look_up(tokenizer, letter) for word in words for letter in ([UNK] if word[0].text == UNK else joined(word))
    ]
    # With no spaces to split at, a run of Chinese is one word.
    runs: list[list[Token]] = []
    for word in words:
        if (
            runs
            and runs[-1][-1].end == word[0].start
            and _CHINESE_RUN.fullmatch(text[runs[-1][0].start : word[-1].end])
        ):
            runs[-1] += word
        else:
            runs.append(list(word))
    character_count, word_count = _sizes(tokenizer)
    return {
        "character": Reading(character_count, tuple(characters)),
        "wordpiece": Reading(tokenizer.size, tuple(pieces)),
        "word": Reading(word_count, tuple(_look_up(tokenizer, joined(run)) for run in runs)),
    }


@dataclass(frozen=True)
class Padding:
    """How far padding moves each real token's output vector, as a share of the vector's length."""

    encoding: Encoding
    with_mask: list[float]
    without_mask: list[float]


def pad(model: Model, encoding: Encoding) -> Padding:
    real = len(encoding)
    pads = min(PADS, model.max_tokens - real)
    padded, plain = (
        Encoding((*encoding.tokens, *[model.tokenizer.pad] * pads), encoding.notices),
        model.encode(encoding),
    )
    masked = model.encode(padded, visible=[True] * real + [False] * pads)
    return Padding(padded, moved(plain, masked[:real]), moved(plain, model.encode(padded)[:real]))


def moved(before: Tensor, after: Tensor) -> list[float]:
    return (F.pairwise_distance(before, after, eps=0) / before.norm(dim=-1)).tolist()


def _look_up(tokenizer: Tokenizer, text: str) -> Token:
    token_id = tokenizer.backend.token_to_id(text)
    return (tokenizer.unk if token_id is None else Token(token_id, text))._replace(end=1)


@lru_cache(maxsize=1)
def _sizes(tokenizer: Tokenizer) -> tuple[int, int]:
    whole = [
        text
        for text in map(tokenizer.spelling, filter(tokenizer.is_word, range(tokenizer.size)))
        if not text.startswith(CONTINUATION)
    ]
    return sum(len(text) == 1 for text in whole), len(whole)
