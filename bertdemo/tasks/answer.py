"""Where in the passage is the answer?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from bertdemo.errors import InputError, message
from bertdemo.tasks.model import Model
from bertdemo.tasks.result import Result
from bertdemo.tasks.windows import Window, sentence_windows
from bertdemo.text.encoding import Encoding, Token
from bertdemo.text.limits import MAX_PASSAGE_CHARACTERS, MAX_PASSAGE_TOKENS, MAX_QUESTION_TOKENS
from bertdemo.text.sentences import sentence_borders

LONGEST_ANSWER_TOKENS = 40
_CANDIDATES = 5
_LONG_PASSAGE_DOUBT = 2  # how many times likelier than [CLS] a span must be when there are several windows

Reason = Literal["span", "cls wins", "end before start"]


@dataclass(frozen=True)
class Span:
    text: str
    start: int  # characters of the passage
    end: int
    probability: float


@dataclass(frozen=True)
class Decoded:
    """In the tensors and in `raw`, place 0 is [CLS] and place i + 1 is token i of the passage."""

    reason: Reason
    candidates: tuple[Span, ...]
    no_answer_probability: float
    raw: tuple[int, int]  # the best start and the best end, each chosen alone
    probabilities: Tensor  # (places, 2): start and end


@dataclass(frozen=True, repr=False)
class Answer(Result):
    """`text`, `start` and `end` are None for no answer. `encoding` is the window with the best span."""

    text: str | None
    start: int | None
    end: int | None
    probability: float
    decoded: Decoded
    passage: tuple[Token, ...]
    shown: range  # the tokens of the passage that are in `encoding`

    @property
    def candidates(self) -> tuple[Span, ...]:
        return self.decoded.candidates

    def summary(self) -> str:
        if self.text is None:
            return f"No answer ({self.probability:.1%})"
        return f"{self.text!r}, characters {self.start} to {self.end} ({self.probability:.1%})"


def answer(model: Model, question: str, context: str) -> Answer:
    abstains, window = model.head("answer").abstains, model.head("answer").window
    asked = model.tokenizer.read(question, message("question"))
    passage = model.tokenizer.read(context, message("passage"), limit=MAX_PASSAGE_CHARACTERS)
    _check_length(asked, message("question"), min(MAX_QUESTION_TOKENS, model.max_tokens // 2))
    _check_length(passage, message("passage"), MAX_PASSAGE_TOKENS)

    size = min(window, model.max_tokens - len(asked) - 3)
    windows = sentence_windows(sentence_borders(context, passage.tokens), size)
    if len(windows) > 1:
        notice = message("The passage is long, so it was read in {count} windows.", count=len(windows))
        passage = replace(passage, notices=(*passage.notices, notice))
    encodings = [
        model.frame(asked, replace(passage, tokens=passage.tokens[each.seen.start : each.seen.stop]))
        for each in windows
    ]
    scores = [model.scores("answer", model.encode(encoding)) for encoding in encodings]
    decoded = decode(_joined(scores, windows, len(asked) + 2, abstains), passage.tokens, context, abstains)

    best = decoded.candidates[0]
    place = next(place for place, token in enumerate(passage.tokens) if token.start == best.start)
    shown = next(number for number, each in enumerate(windows) if place in each.owned)
    seen, encoding = windows[shown].seen, encodings[shown]
    found = Answer(best.text, best.start, best.end, best.probability, decoded, passage.tokens, seen, encoding=encoding)
    if decoded.reason == "span":
        return found
    return replace(found, text=None, start=None, end=None, probability=decoded.no_answer_probability)


def decode(scores: Tensor, passage: Sequence[Token], context: str, abstains: bool) -> Decoded:
    """Choose spans from start and end scores, (1 + tokens, 2), whose first row is that of [CLS]."""
    probabilities = scores.softmax(dim=0)
    starts, ends = scores[1:].T
    # An answer is whole words: it neither starts nor stops inside one.
    inside = torch.tensor([False, *(token.continues_word for token in passage[1:]), False])
    starts, ends = starts.masked_fill(inside[:-1], -torch.inf), ends.masked_fill(inside[1:], -torch.inf)
    longest = LONGEST_ANSWER_TOKENS
    spans = starts[:, None] + F.pad(ends, (0, longest - 1), value=-torch.inf).unfold(0, longest, 1)  # (start, length)
    best = spans.flatten().topk(4 * _CANDIDATES)

    candidates: dict[tuple[int, int], Span] = {}
    for index in best.indices[best.values > -torch.inf].tolist() or [0]:
        first, extra = divmod(index, longest)
        start, end = passage[first].start, passage[first + extra].end
        probability = (probabilities[first + 1, 0] * probabilities[first + extra + 1, 1]).item()
        candidates.setdefault((start, end), Span(context[start:end], start, end, probability))

    raw_start, raw_end = scores.argmax(dim=0).tolist()
    reason: Reason = "span"
    if scores[0].sum() > best.values[0]:
        reason = "cls wins"
    elif raw_end < raw_start and not abstains:
        reason = "end before start"
    no_answer = probabilities[0].prod().item()
    if reason == "end before start":
        no_answer = (probabilities[1:, 0] * probabilities[:-1, 1].cumsum(dim=0)).sum().item()
    distinct = tuple(candidates.values())[:_CANDIDATES]
    return Decoded(reason, distinct, no_answer, (raw_start, raw_end), probabilities)


def _joined(scores: list[Tensor], windows: list[Window], offset: int, abstains: bool) -> Tensor:
    """One row of scores for [CLS], then one for each token of the whole passage."""
    if abstains:  # a softmax ignores a shift, so windows compare only by their lead over their own [CLS]
        scores = [each - each[0] for each in scores]
    cls = torch.stack([each[0] for each in scores]).min(dim=0, keepdim=True).values
    if abstains and len(windows) > 1:  # each window is another chance of a false answer, so a span must lead by more
        cls = cls + log(_LONG_PASSAGE_DOUBT) / 2
    return torch.cat(
        [cls, *(each[window.owned_positions(offset)] for each, window in zip(scores, windows, strict=True))]
    )


def _check_length(encoding: Encoding, field: object, limit: int) -> None:
    if len(encoding) > limit:
        raise InputError(
            "The {field} has {count:,} tokens. The limit is {limit:,}.", field=field, count=len(encoding), limit=limit
        )
