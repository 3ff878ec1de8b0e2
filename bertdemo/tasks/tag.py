"""A label for each word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from bertdemo.errors import message
from bertdemo.tasks.model import Model
from bertdemo.tasks.result import Result
from bertdemo.tasks.windows import overlapping_windows
from bertdemo.text.encoding import Encoding, Token

_WINDOW_TOKENS = 254


@dataclass(frozen=True)
class Word:
    text: str
    tag: str
    start: int  # characters of the text
    end: int
    probability: float


@dataclass(frozen=True, repr=False)
class Tagging(Result):
    words: tuple[Word, ...]

    def summary(self) -> str:
        return " ".join(f"{word.text}/{word.tag}" for word in self.words)


def tag(model: Model, text: str) -> Tagging:
    labels = model.head("tag").labels
    typed = model.tokenizer.read(text, message("text"))
    windows = overlapping_windows(len(typed), min(_WINDOW_TOKENS, model.max_tokens - 2))
    if len(windows) > 1:
        notice = message("The text is long, so it was read in {count} overlapping windows.", count=len(windows))
        typed = Encoding(typed.tokens, (*typed.notices, notice))
    encodings = [model.frame(replace(typed, tokens=typed.tokens[each.seen.start : each.seen.stop])) for each in windows]
    vectors = [
        model.encode(encoding)[window.owned_positions(1)] for encoding, window in zip(encodings, windows, strict=True)
    ]
    probabilities, chosen = model.probabilities("tag", torch.cat(vectors)).max(dim=-1)
    words = group_words(text, typed.tokens, [labels[label] for label in chosen.tolist()], probabilities.tolist())
    return Tagging(words, encoding=encodings[0])


def group_words(
    text: str, tokens: Sequence[Token], labels: Sequence[str], probabilities: Sequence[float]
) -> tuple[Word, ...]:
    """B- begins a word and I- continues one with the same tag. A word piece always continues."""
    words: list[Word] = []
    for token, label, probability in zip(tokens, labels, probabilities, strict=True):
        name = label[2:] if label.startswith(("B-", "I-")) else label
        last = words[-1] if words else None
        if last and (token.continues_word or token.start < last.end or (label.startswith("I-") and name == last.tag)):
            words[-1] = replace(last, text=text[last.start : token.end], end=token.end)
        else:
            words.append(Word(text[token.start : token.end], name, token.start, token.end, probability))
    return tuple(words)
