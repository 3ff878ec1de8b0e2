"""Loss curves, with the level of guessing blindly."""

import math
from collections.abc import Sequence
from typing import Any

from bertdemo.model.config import HeadName
from bertdemo.tasks.model import HEAD_TITLES
from bertdemo.ui import figures
from bertdemo.ui.language import said, say
from bertdemo.ui.markup import Html
from bertdemo.ui.widgets import card


def loss_card(log: Sequence[dict[str, Any]], head: HeadName, choices: int | None) -> Html:
    """With `choices` equally likely outcomes, chance has a loss of ln(choices)."""
    steps = [entry["step"] for entry in log]
    traces = [
        figures.line(title, steps, [entry[part].get(head) for entry in log], colour, connectgaps=True)
        for colour, (part, title) in enumerate({"train": say("training"), "held_out": say("held out")}.items())
    ]
    if choices:
        traces.append(figures.line(say("chance"), [0, steps[-1]], [math.log(choices)] * 2, 6, "dash"))
    title = say("Loss: {head}", head=said(HEAD_TITLES[head]))
    axes = {
        "xaxis": figures.axis(say("step")),
        "yaxis": figures.axis(say("loss"), rangemode="tozero", hoverformat=".3f"),
    }
    return card(title, figures.figure(f"loss-{head}", title, traces, 220, None, **axes, **figures.legend()))
