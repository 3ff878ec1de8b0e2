"""A run's resumable state, in one safetensors file that is replaced atomically."""

import json
from dataclasses import asdict
from pathlib import Path

import safetensors
import safetensors.torch

from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import replacing
from bertdemo.training.loop import Progress, Trainer

CHECKPOINT = "checkpoint.safetensors"


def save_state(folder: Path, trainer: Trainer, fingerprint: str) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in trainer.objective.state_dict().items()}
    for name, parameter in trainer.objective.named_parameters():
        tensors |= {f"optimiser/{name}/{key}": value for key, value in trainer.optimiser.state_of(parameter).items()}
    metadata = {"fingerprint": fingerprint, "progress": json.dumps(asdict(trainer.progress))}
    stored = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    try:
        with replacing(folder / CHECKPOINT) as scratch:
            safetensors.torch.save_file(stored, scratch, metadata)
    except safetensors.SafetensorError as error:
        raise SetupError(f"{folder / CHECKPOINT} cannot be written: {error}. Any earlier one is intact.") from error


def load_state(folder: Path, trainer: Trainer) -> None:
    parameters, weights = dict(trainer.objective.named_parameters()), {}
    try:
        for stored, tensor in safetensors.torch.load_file(folder / CHECKPOINT, str(trainer.device)).items():
            kind, name, *key = stored.split("/")
            if kind == "weights":
                weights[name] = tensor
            else:
                trainer.optimiser.state_of(parameters[name])[key[0]] = tensor.clone()
        trainer.objective.load_state_dict(weights)
    except (KeyError, RuntimeError) as error:
        raise SetupError(
            f"{folder / CHECKPOINT} is of a model with another shape. Delete it to start again."
        ) from error
    trainer.progress = Progress(**json.loads(read_metadata(folder)["progress"]))


def read_metadata(folder: Path) -> dict[str, str]:
    """Empty if the checkpoint is damaged."""
    try:
        with safetensors.safe_open(folder / CHECKPOINT, "pt") as file:
            return file.metadata() or {}
    except safetensors.SafetensorError:
        return {}
