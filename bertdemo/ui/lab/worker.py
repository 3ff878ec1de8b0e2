"""One run in its own process. It reads an order, prints snapshots as JSON lines, and stops when its input closes."""

import json
import os
import sys
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from threading import Thread
from typing import Any

import torch

from bertdemo.model.checkpoint import save_model, write_json
from bertdemo.model.config import HeadName
from bertdemo.paths import TRAINING_LOG
from bertdemo.tasks.bert import Bert
from bertdemo.text.vocabulary import MASK, TokenKind
from bertdemo.training.data import Data
from bertdemo.training.loop import Budget, Trainer
from bertdemo.training.sources import TextSource
from bertdemo.training.start import new_objective
from bertdemo.ui.lab.setup import Settings, prepare

_PROBE_TOKENS = range(6, 14)


@dataclass(frozen=True)
class Order:
    text: str
    kind: TokenKind
    settings: dict[str, int]
    heads: list[HeadName]
    seconds: int
    probe: str
    truth: str = ""  # the hidden token, where the probe was taken from the text


def probe_from(data: Data) -> tuple[str, str]:
    """A short sentence of the training text with a middling word hidden, and that word."""
    source = data.train[0]
    assert isinstance(source, TextSource)
    corpus, tokenizer = source.corpus, source.tokenizer
    sentences = [corpus.tokens(range(number, number + 1)) for number in range(min(len(corpus), 50))]
    ids = next((ids for ids in sentences if len(ids) in _PROBE_TOKENS), sentences[0][: _PROBE_TOKENS.stop])
    counts = Counter(corpus.ids.tolist())
    words = sorted(
        (place for place, token in enumerate(ids) if tokenizer.spelling(token).isalnum()),
        key=lambda place: counts[ids[place]],
    ) or [0]
    place = words[len(words) // 2]
    before, after = (tokenizer.backend.decode(part) for part in (ids[:place], ids[place + 1 :]))
    return f"{before} {MASK} {after.removeprefix('##')}".strip(), tokenizer.spelling(ids[place])


def run(order: Order, folder: Path, stopper: Thread) -> None:
    settings, data = Settings(**order.settings), prepare(order.text, order.kind)
    data = replace(data, heads={name: data.heads[name] for name in order.heads})
    recipe, tokenizer = settings.recipe(), data.train[0].tokenizer
    trainer = Trainer(new_objective(recipe, data, settings.seed), recipe, data, settings.seed, torch.device("cpu"))
    model, logged = Bert(trainer.objective.network, tokenizer), 0
    for _ in trainer.run(Budget(recipe.steps, order.seconds / 60)):
        if len(trainer.progress.log) > logged:
            logged = len(trainer.progress.log)
            print(json.dumps(trainer.progress.log[-1] | _look_inside(model, order.probe)), flush=True)
        if not stopper.is_alive():
            break
    trainer.calibrate()
    save_model(folder, trainer.objective.finished(), tokenizer)
    write_json(folder / TRAINING_LOG, asdict(trainer.progress))


def _look_inside(model: Bert, probe: str) -> dict[str, Any]:
    model.network.eval()
    guesses = model.fill_mask(probe).masks[0].candidates if "mask" in model.heads else ()
    attention = model.attention(probe)
    return {
        "guesses": [(guess.token, guess.probability) for guess in guesses],
        "probe_tokens": attention.tokens,
        "attention": attention.weights.astype(float).round(3).tolist(),
        "vocabulary": model.tokenizer.size,
    }


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # other visitors' predictions come first
    order = Order(**json.loads(sys.stdin.readline()))
    # A raw read holds no lock that would block this process from exiting.
    waiting = Thread(target=os.read, args=(sys.stdin.fileno(), 1), daemon=True)
    waiting.start()
    run(order, Path(sys.argv[1]), waiting)
