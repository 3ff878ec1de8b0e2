"""What `bertdemo evaluate` measured, so that one sentence is not taken for a rule."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from bertdemo.model.checkpoint import read_json
from bertdemo.paths import METRICS
from bertdemo.tasks.model import Model
from bertdemo.ui.language import say
from bertdemo.ui.markup import Html, element
from bertdemo.ui.widgets import note, table


@lru_cache(maxsize=16)
def metrics(folder: Path | None) -> dict[str, Any]:
    return read_json(folder / METRICS) if folder and (folder / METRICS).is_file() else {}


def evidence(model: Model, experiment: str, measure: str, titles: Mapping[str, str] | None, shape: str = ".0%") -> Html:
    """One row of held-out results. Without `titles`, the columns are the layers."""
    measured = metrics(model.folder).get("experiments", {}).get(experiment)
    if not measured:
        return note(say("This effect has not been measured for this model. One sentence is not a rule."))
    values = measured["values"]
    titles = titles or {key: say("layer {number}", number=key) for key in values}
    return element(
        "aside.evidence",
        element("h3", say("Over {count} held-out examples", count=measured["samples"])),
        table(["", *titles.values()], [[measure, *(format(values[key], shape) for key in titles)]]),
    )
