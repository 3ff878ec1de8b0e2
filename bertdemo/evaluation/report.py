"""The `evaluate` command: print each score as it is measured, and write them all to a file."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bertdemo.errors import SetupError
from bertdemo.evaluation.answers import answer_scores
from bertdemo.evaluation.effects import Effect, effects
from bertdemo.evaluation.held_out import HeldOut
from bertdemo.evaluation.labels import inference_scores, sentiment_scores, tag_scores
from bertdemo.evaluation.masked_words import mask_scores
from bertdemo.evaluation.pairs import pair_scores
from bertdemo.evaluation.reference import References, open_references
from bertdemo.evaluation.score import Score, Scores
from bertdemo.model import hub
from bertdemo.model.checkpoint import write_json
from bertdemo.model.config import HeadName
from bertdemo.paths import METRICS
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.model import Model


def evaluate(data: Path, model: str, out: Path | None, samples: int, reference: bool) -> None:
    held_out, out = HeldOut(data), _writable(out or _beside(model))
    bert = Bert.open(model)
    references = open_references(held_out.languages("text")) if reference else {}

    metrics: dict[str, dict[str, Any]] = {"scores": {}, "experiments": {}}
    print(f"{'score':24}{'samples':>8}  value")
    for name, score in _scores(bert, held_out, samples, references):
        print(_score_row(name, score), flush=True)
        metrics["scores"][name] = {key: value for key, value in asdict(score).items() if value is not None}
    print(f"\n{'experiment':24}{'samples':>8}  values")
    for name, effect in effects(bert, held_out, samples):
        print(_effect_row(name, effect), flush=True)
        metrics["experiments"][name] = asdict(effect)
    if not any(metrics.values()):
        raise SetupError(f"{data} has no dev files for the heads of {model}.")
    write_json(out, metrics)
    print(f"\nWrote {out}.")


def _scores(model: Model, data: HeldOut, samples: int, references: References) -> Scores:
    by_head: dict[HeadName, Scores] = {  # generators: nothing runs for a head that the model lacks
        "mask": mask_scores(model, data, samples, references),
        "next_sentence": pair_scores(model, data, samples, references),
        "answer": answer_scores(model, data, samples),
        "sentiment": sentiment_scores(model, data, samples),
        "inference": inference_scores(model, data, samples),
        "tag": tag_scores(model, data, samples),
    }
    for head, scores in by_head.items():
        if head in model.heads:
            yield from scores


def _beside(model: str) -> Path:
    if not (folder := hub.local_folder(model)):
        raise SetupError(f"{model} is not a folder here, so give --out, a file for the scores.")
    return folder / METRICS


def _writable(out: Path) -> Path:
    """Find out now, and not after minutes of work."""
    if out.is_dir():
        raise SetupError(f"{out} is a folder. Give --out a file, such as {out / METRICS}.")
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise SetupError(f"{out} cannot be written: its folder is missing or read-only. Give another with --out.")
    return out


def _score_row(name: str, score: Score) -> str:
    row = f"{name:24}{score.samples:8,}  {score.value:6.1%}"
    if other := score.reference:
        row += f"   on {other.samples:,} of them: {other.ours:.1%}, and BERT-base {other.value:.1%}"
    return row


def _effect_row(name: str, effect: Effect) -> str:
    return f"{name:24}{effect.samples:8,}  " + ", ".join(f"{key}: {value:.3f}" for key, value in effect.values.items())
