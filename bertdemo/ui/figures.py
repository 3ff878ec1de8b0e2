"""Plotly figures as plain dictionaries: `plotly.graph_objects` takes longer to check one than we do to answer."""

import base64
import json
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.colors import sequential

from bertdemo.ui.markup import Html, element

Trace = dict[str, Any]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#999999", "#B8A800")
SEQUENTIAL = "Viridis"
SEQUENTIAL_STOPS: list[str] = getattr(sequential, SEQUENTIAL)
DIVERGING = [[0, "#0072B2"], [0.5, "#F7F7F7"], [1, "#D55E00"]]

_MOST_TICKS = 28
_LONGEST_TICK = 14


def figure(
    name: str, title: str, traces: Sequence[Trace], height: int, click: str | None = None, **layout: Any
) -> Html:
    """A click on a point sets the input `click` to the point's index. The browser adds the theme's colours."""
    layout = {"height": height, "margin": margin(), "showlegend": False, "colorway": PALETTE, **layout}
    described = json.dumps({"data": traces, "layout": layout}, separators=(",", ":"), ensure_ascii=False)
    return element(
        "div.figure",
        data_key=name,
        data_figure=described,
        data_click=click,
        role="figure",
        aria_label=title,
        style=f"height:{height}px",
    )


def packed(values: ArrayLike) -> dict[str, str]:
    array = np.ascontiguousarray(values, dtype="<f4")
    return {"dtype": "f4", "bdata": base64.b64encode(array.data).decode(), "shape": ", ".join(map(str, array.shape))}


def plain(text: str) -> str:
    """Plotly reads tags in its labels."""
    return escape(text, quote=False)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": plain(title), "standoff": 8}, "zeroline": False, **settings}


def margin(left: int = 60, bottom: int = 45, top: int = 28, right: int = 10) -> dict[str, int]:
    return {"l": left, "b": bottom, "t": top, "r": right}


def legend() -> dict[str, Any]:
    return {"showlegend": True, "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}}


class TokenAxis:
    """One place a token. Each name carries its position, because Plotly merges equal names."""

    def __init__(self, tokens: Sequence[str], most_ticks: int = _MOST_TICKS) -> None:
        self.names = [f"{plain(token)} ({position})" for position, token in enumerate(tokens)]
        self._ticks = range(0, len(tokens), -(-len(tokens) // most_ticks))
        self._labels = [tokens[position][:_LONGEST_TICK] for position in self._ticks]
        # Plotly's own fitting of margins draws the figure twice.
        self.margin = 42 + 7 * max(len(label.encode("gbk", "replace")) for label in self._labels)

    def layout(self, title: str, **settings: Any) -> dict[str, Any]:
        ticks = {"tickvals": list(self._ticks), "ticktext": list(map(plain, self._labels))}
        return axis(title, type="category", showgrid=False, **ticks, **settings)


def heatmap(values: ArrayLike, hover: str, **settings: Any) -> Trace:
    return {"type": "heatmap", "z": packed(values), "hovertemplate": hover + "<extra></extra>", **settings}


def colour_bar(title: str) -> dict[str, Any]:
    return {"title": {"text": plain(title), "side": "right"}, "thickness": 10, "outlinewidth": 0, "xpad": 4}


def colour_key(title: str, highest: float) -> Html:
    """A colour bar in HTML, for a figure that must follow a slider: Plotly's own is a third of each redraw."""
    ramp = element("span.ramp", style=f"background:linear-gradient(to right,{','.join(SEQUENTIAL_STOPS)})")
    return element("div.colour-key", element("span", title), element("span", 0), ramp, f"{highest:.2f}")


def line(
    name: str, x: Sequence[Any], y: Sequence[float | None], colour: int, dash: str = "solid", **more: Any
) -> Trace:
    style = {"color": PALETTE[colour % len(PALETTE)], "dash": dash, "width": 2}
    return {"type": "scatter", "mode": "lines", "name": plain(name), "x": list(x), "y": list(y), "line": style, **more}
