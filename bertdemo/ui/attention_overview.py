"""Every head at a glance: thumbnails in one small picture, each named by its habit."""

import base64
import io
import secrets
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from plotly.colors import hex_to_rgb
from torch.nn import functional as F

from bertdemo.errors import message
from bertdemo.tasks.attention import Attention
from bertdemo.tasks.attention_patterns import Habits, Selection
from bertdemo.text.vocabulary import CLS, SEP
from bertdemo.ui.figures import SEQUENTIAL_STOPS
from bertdemo.ui.form import as_inputs
from bertdemo.ui.language import said, say
from bertdemo.ui.markup import Html, element

HABITS = {
    "previous token": ("←", message("previous token")),
    "next token": ("→", message("next token")),
    "itself": ("•", message("itself")),
    "same word": ("=", message("same word")),
    SEP: ("S", message("{name}", name=SEP)),
    CLS: ("C", message("{name}", name=CLS)),
    "broad": ("≈", message("broad")),
    "mixed": ("", message("no clear habit")),
}

_THUMBNAIL_PIXELS = 48
_STOPS = np.array([hex_to_rgb(colour) for colour in SEQUENTIAL_STOPS])
_PALETTE = np.stack(
    [np.interp(np.linspace(0, len(_STOPS) - 1, 256), range(len(_STOPS)), channel) for channel in _STOPS.T], 1
)


@dataclass(frozen=True)
class Overview:
    key: str
    picture: str  # a PNG in base64, with a row of thumbnails for each layer
    habits: list[list[tuple[str, float]]]


def survey(result: Attention, selection: Selection) -> Overview:
    habits, names, rows = Habits(result.encoding), [], []
    for layer in range(len(result.queries)):
        weights = result.layer_weights(layer)
        names.append([habits.of(head) for head in weights])
        shown = torch.from_numpy(selection.of(weights))
        # The largest weight of each patch, so that a thin diagonal survives.
        small = F.adaptive_max_pool2d(shown, [min(_THUMBNAIL_PIXELS, size) for size in shown.shape[1:]])
        rows.append(torch.hstack(list(small / small.amax(dim=(1, 2), keepdim=True).clamp_min(1e-9))))
    image = Image.fromarray((255 * torch.vstack(rows)).to(torch.uint8).numpy())
    image.putpalette(_PALETTE.astype(np.uint8).tobytes())
    image.save(file := io.BytesIO(), "png", compress_level=1)
    return Overview(secrets.token_hex(8), base64.b64encode(file.getvalue()).decode(), names)


def overview_grid(overview: Overview, layer: int, head: int | None, held: bool) -> Html:
    """The grid is sent once. After that only the frame around the chosen head moves."""
    layers, heads = len(overview.habits), len(overview.habits[0])
    place = f"grid-row:{layer + 1};grid-column:" + ("1/-1" if head is None else str(head + 1))
    thumbnails = (
        None if held else (_thumbnail(overview, row, column) for row in range(layers) for column in range(heads))
    )
    picture = None if held else f"background-image:url(data:image/png;base64,{overview.picture})"
    return element(
        "div.overview",
        element("span.across", say("head"), f" 1 → {heads}"),
        element("span.down", say("layer"), f" 1 → {layers}"),
        element(
            "div.thumbnails", thumbnails, style=picture, data_key=grid_key(overview), data_large=True, data_held=held
        ),
        element("div.frames", element("span", style=place)),
        style=f"--heads:{heads};--layers:{layers}",
    )


def grid_key(overview: Overview) -> str:
    return f"{overview.key} {say('head')}"  # the titles change with the language


def habit_title(habit: str) -> str:
    return said(HABITS[habit][1])


def _thumbnail(overview: Overview, layer: int, head: int) -> Html:
    habit, _ = overview.habits[layer][head]
    title = say("Layer {layer}, head {head}: {habit}", layer=layer + 1, head=head + 1, habit=habit_title(habit))
    inputs = as_inputs({"layer": layer + 1, "head": head + 1, "mean": ""})
    return element(
        "button", HABITS[habit][0] and element("b", HABITS[habit][0]), title=title, aria_label=title, data_set=inputs
    )
