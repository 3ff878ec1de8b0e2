"""The shape of a BERT, and which heads it has."""

from dataclasses import dataclass, field
from typing import Literal

HeadName = Literal["mask", "next_sentence", "answer", "sentiment", "tag", "inference"]

# Google's order: label 0 means that the second sentence follows.
IS_NEXT, NOT_NEXT = 0, 1
NEXT_SENTENCE_LABELS = ("IsNext", "NotNext")
SENTIMENT_LABELS = ("negative", "positive")
INFERENCE_LABELS = ("entailment", "neutral", "contradiction")


@dataclass(frozen=True)
class Head:
    """What one head was trained to say, and on which languages, where that is known."""

    labels: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    # Only an answer head that saw unanswerable questions has learned to point at [CLS].
    abstains: bool = False
    # How many tokens of a passage an answer head reads at once. It does best on lengths like those it trained on.
    window: int = 320


@dataclass(frozen=True)
class Shape:
    layers: int
    hidden_size: int
    attention_heads: int
    feed_forward_size: int
    max_tokens: int = 512


@dataclass(frozen=True)
class Config:
    shape: Shape
    vocab_size: int
    heads: dict[HeadName, Head] = field(default_factory=dict)
    segments: int = 2
    norm_epsilon: float = 1e-12
