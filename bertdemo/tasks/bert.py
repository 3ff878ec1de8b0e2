"""What `bertdemo.load()` returns."""

from pathlib import Path

from bertdemo.model import hub
from bertdemo.model.checkpoint import open_model
from bertdemo.model.packed import pack
from bertdemo.tasks.answer import answer
from bertdemo.tasks.attention import attention
from bertdemo.tasks.classify import inference, sentiment
from bertdemo.tasks.fill_mask import fill_mask
from bertdemo.tasks.model import Model
from bertdemo.tasks.next_sentence import next_sentence
from bertdemo.tasks.tag import tag


class Bert(Model):
    """A model with each task as a method. It keeps no state, so threads may share it."""

    fill_mask = fill_mask
    next_sentence = next_sentence
    answer = answer
    attention = attention
    sentiment = sentiment
    inference = inference
    tag = tag

    @classmethod
    def open(cls, source: str | Path, on_progress: hub.Progress | None = None) -> "Bert":
        folder = hub.locate(source, on_progress)
        return cls(*open_model(folder, pack), name=str(source), folder=folder)

    def __repr__(self) -> str:
        shape = self.network.config.shape
        size = f"{shape.layers} layers x {shape.hidden_size}, {self.parameter_count / 1e6:.1f}M parameters"
        return f"Bert({self.name!r}: {size}; heads: {', '.join(self.heads) or 'none'})"
