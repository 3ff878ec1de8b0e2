"""The arithmetic behind one cell of an attention map."""

import math
from itertools import islice, product

import torch

from bertdemo.model.encoder import attention_weights
from bertdemo.tasks.attention import Attention
from bertdemo.ui import figures
from bertdemo.ui.language import say
from bertdemo.ui.markup import Html, element
from bertdemo.ui.widgets import card, note, table

_MOST_PARTS = 24


def cell_card(
    result: Attention, layer: int, head: int | None, row: list[int], column: list[int], weight: float
) -> Html:
    """A cell of merged words, or of the heads' mean, has several parts."""
    heads = range(result.queries.size(1)) if head is None else [head]
    parts = list(islice(product(heads, row, column), _MOST_PARTS))
    size, tokens, rows = result.queries.size(-1), result.tokens, []
    for each, asking, answering in parts:
        query, keys = result.queries[layer, each, asking], result.keys[layer, each]
        dot, share = (query @ keys[answering]).item(), attention_weights(query[None], keys)[0, answering].item()
        rows.append(
            [
                f"{tokens[asking]} → {tokens[answering]}",
                each + 1,
                f"{dot:.2f}",
                f"{dot / math.sqrt(size):.2f}",
                f"{share:.4f}",
            ]
        )
    each, asking, answering = parts[0]
    return card(
        say("Inside this cell"),
        note(
            say(
                "The row's token makes a query, and the column's token a key. Their dot product is scaled, and a "
                "softmax over the whole row turns it into a weight."
            )
        ),
        table(["", say("head"), say("query · key"), f"÷ √{size}", "softmax"], rows, "cell"),
        len(parts) > 1
        and element(
            "p",
            say(
                "The cell shows {weight:.4f}: the sum over the column's pieces, averaged over heads and the row's "
                "pieces. The picture is of the first line.",
                weight=weight,
            ),
        ),
        _vectors(result.queries[layer, each, asking], result.keys[layer, each, answering]),
    )


def _vectors(query: torch.Tensor, key: torch.Tensor) -> Html:
    names = [say("query"), say("key"), say("product")]
    trace = figures.heatmap(
        torch.stack([query, key, query * key]),
        "%{y} %{x}: %{z:.3f}",
        y=names,
        x0=1,
        colorscale=figures.DIVERGING,
        zmid=0,
        colorbar=figures.colour_bar(say("value")),
    )
    return figures.figure(
        "cell",
        say("Inside this cell"),
        [trace],
        165,
        xaxis=figures.axis(say("dimension")),
        yaxis=figures.axis(say("vector"), autorange="reversed"),
        margin=figures.margin(left=90, right=70),
    )
