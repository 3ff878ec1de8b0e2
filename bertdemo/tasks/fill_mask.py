"""Which words fit where the masks are?"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from bertdemo.errors import InputError, message
from bertdemo.model.encoder import Trace
from bertdemo.tasks.model import Model
from bertdemo.tasks.result import Result
from bertdemo.text.encoding import Encoding, Token
from bertdemo.text.limits import MAX_CANDIDATES, MAX_MASKS, checked_integer
from bertdemo.text.sentences import guess_language, is_finished

_PAUSES = ",;:、，；："


@dataclass(frozen=True)
class Candidate:
    token: str
    probability: float


@dataclass(frozen=True)
class HiddenWord:
    token: str
    probability: float
    rank: int


@dataclass(frozen=True)
class Mask:
    candidates: tuple[Candidate, ...]
    start: int  # characters of the text
    end: int
    hidden: HiddenWord | None = None  # known when a click, not the typist, put the mask there
    by_layer: tuple[tuple[Candidate, ...], ...] = field(default=(), repr=False)


@dataclass(frozen=True, repr=False)
class FilledMasks(Result):
    masks: tuple[Mask, ...]
    windows: tuple[Encoding, ...]  # more than one where the masks lie too far apart to be read together

    def summary(self) -> str:
        return "\n".join(
            f"[MASK] {number}: " + ", ".join(f"{each.token} {each.probability:.1%}" for each in mask.candidates)
            for number, mask in enumerate(self.masks, start=1)
        )


def fill_mask(model: Model, text: str, top_k: int = 5) -> FilledMasks:
    result = guess_masks(model, text, top_k)
    if not result.masks:
        raise InputError("Type [MASK] where the model should guess a word, as in “Owls hunt at [MASK].”")
    return result


def guess_masks(
    model: Model, text: str, top_k: int = 5, hide: Collection[int] = (), probe: bool = False
) -> FilledMasks:
    """Guess each typed mask, and each token that starts at one of the characters in `hide`."""
    model.head("mask")
    top_k = checked_integer(top_k, "top_k", 1, MAX_CANDIDATES)
    typed = read_sentence(model, text)
    hidden = {
        token.start: token for token in typed.tokens if token.is_typed and token.start in hide and not token.is_mask
    }
    tokens = tuple(
        masked(model, token) if token.is_typed and token.start in hidden else token for token in typed.tokens
    )
    places = [place for place, token in enumerate(tokens) if token.is_mask]
    if len(places) > MAX_MASKS:
        raise InputError("The text has {count} masks. The limit is {limit}.", count=len(places), limit=MAX_MASKS)
    room, notices = model.max_tokens - 2, typed.notices
    if len(tokens) > room:
        notices += (
            message("The text is long, so the model reads a window of {limit} tokens around each mask.", limit=room),
        )
    windows, masks = [], []
    for start, inside in _windows(places, len(tokens), room):
        windows.append(model.frame(Encoding(tokens[start : start + room], notices)))
        masks += _guess(model, windows[-1], [place - start + 1 for place in inside], hidden, top_k, probe)
    return FilledMasks(tuple(masks), tuple(windows), encoding=windows[0])


def read_sentence(model: Model, text: str) -> Encoding:
    """Tokenise, and end an unfinished sentence: otherwise the best guess for its last word is "."."""
    typed = model.tokenizer.read(text, message("text"), masks=True)
    if is_finished(text.rstrip()) or typed.tokens[-1].text in _PAUSES:
        return typed
    chinese = guess_language("".join(token.text for token in typed.tokens[-40:] if not token.is_mask)) == "zh"
    stop = model.tokenizer.split("。" if chinese else ".")[0]
    return (
        typed
        if stop.id == model.tokenizer.unk.id
        else replace(typed, tokens=(*typed.tokens, Token(stop.id, stop.text)))
    )


def masked(model: Model, token: Token) -> Token:
    return token._replace(id=model.tokenizer.mask.id, text=model.tokenizer.mask.text)


def candidates(model: Model, probabilities: Tensor, count: int) -> tuple[Candidate, ...]:
    words = model.best_words(probabilities, count)
    return tuple(map(Candidate, map(model.tokenizer.spelling, words), probabilities[words].tolist()))


def _windows(places: list[int], length: int, room: int) -> Iterator[tuple[int, list[int]]]:
    """Where each window starts, and the masks that it answers for."""
    if length <= room or not places:
        yield 0, places
        return
    while places:
        inside = [place for place in places if place - places[0] <= room // 2]
        yield min(max(0, (inside[0] + inside[-1] - room) // 2), length - room), inside
        places = places[len(inside) :]


def _guess(
    model: Model, window: Encoding, positions: list[int], hidden: dict[int, Token], top_k: int, probe: bool
) -> list[Mask]:
    if not positions:
        return []
    trace = Trace() if probe else None
    last = model.encode(window, read_at=positions, trace=trace)
    earlier = [vectors[0, positions] for vectors in trace.hidden[:-1]] if trace else []
    masks = []
    for position, by_layer in zip(
        positions, model.probabilities("mask", torch.stack([*earlier, last], dim=1)), strict=True
    ):
        token, final = window.tokens[position], by_layer[-1]
        truth = hidden.get(token.start)
        masks.append(
            Mask(
                candidates(model, final, top_k),
                token.start,
                token.end,
                truth and HiddenWord(truth.text, final[truth.id].item(), model.rank(final, truth.id)),
                tuple(candidates(model, layer, 3) for layer in by_layer) if probe else (),
            )
        )
    return masks
