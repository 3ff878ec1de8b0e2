"""Learn BERT by experiment. `bertdemo.load()` gives a model to question."""

from pathlib import Path
from typing import TYPE_CHECKING

from bertdemo.errors import InputError

if TYPE_CHECKING:
    from bertdemo.tasks.bert import Bert

__all__ = ["InputError", "load", "save_figure"]


def load(source: str | Path = "bundled") -> "Bert":
    """Open the bundled model, a model folder, or a BERT on the Hugging Face Hub."""
    from bertdemo.tasks.bert import Bert

    return Bert.open(source)


def save_figure(result: object, path: str | Path, layer: int = 0, head: int | None = None) -> None:
    """Draw a result as one HTML file that works offline. `layer` and `head` choose an attention map."""
    from bertdemo.ui.export import write_figure

    write_figure(result, Path(path), layer, head)
