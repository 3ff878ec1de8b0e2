"""Attention."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from bertdemo.errors import message
from bertdemo.tasks.attention import Attention, Floats
from bertdemo.tasks.attention_patterns import DIRECTIONS, Direction, Selection, select
from bertdemo.text.encoding import Token
from bertdemo.ui import figures
from bertdemo.ui.attention_cell import cell_card
from bertdemo.ui.attention_overview import HABITS, Overview, grid_key, habit_title, overview_grid, survey
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.form import Form, as_inputs, setter
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element, joined
from bertdemo.ui.strip import strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import note, percent
from bertdemo.ui.workbench import Tab, workbench

_PICKS = "token cell"


def draw(visit: Visit) -> Html:
    form = visit.form
    directions: dict[str, str] = dict(zip(DIRECTIONS, (say("all"), say("A to B"), say("B to A")), strict=True))
    return workbench(
        say("In each layer, every token gathers from the others. A row shows where one token looks, and sums to 1."),
        [
            form.text_box("text", say("Sentence A"), resets=_PICKS),
            form.text_box("second", say("Sentence B (optional)"), 1, resets=_PICKS),
        ],
        lambda: _result(visit),
        [
            bool(form.text("second").strip()) and form.pills("direction", directions, cell=""),
            form.switch("plain", say("Hide special tokens"), resets="cell"),
            form.switch("merge", say("Merge word pieces"), resets="cell"),
            example_buttons("attention", form, resets=_PICKS),
        ],
    )


def picture(result: Attention, layer: int, head: int | None) -> Html:
    title = (
        say("Layer {layer}, mean of all heads", layer=layer + 1)
        if head is None
        else say("Layer {layer}, head {head}", layer=layer + 1, head=head + 1)
    )
    return joined(
        strip(result.encoding),
        element("h3", title),
        attention_map(result.tokens, result.tokens, result.head_weights(layer, head)),
    )


def attention_map(
    rows: list[str], columns: list[str], weights: Floats, height: int = 400, click: str | None = None
) -> Html:
    down, across = figures.TokenAxis(rows, height // 19), figures.TokenAxis(columns, height // 19)
    highest = float(weights.max())
    trace = figures.heatmap(
        weights,
        "%{y} → %{x}<br>%{z:.4f}",
        x=across.names,
        y=down.names,
        colorscale=figures.SEQUENTIAL,
        zmin=0,
        zmax=highest,
        colorbar=figures.colour_bar(say("weight")),
        showscale=False,  # until it is downloaded
    )
    drawn = figures.figure(
        "attention",
        say("Attention"),
        [trace],
        height,
        click,
        xaxis=across.layout(say("token looked at (key)"), tickangle=-90),
        yaxis=down.layout(say("token looking (query)"), autorange="reversed"),
        margin=figures.margin(left=down.margin, bottom=across.margin),
    )
    return joined(drawn, figures.colour_key(say("weight"), highest))


def _result(visit: Visit) -> Iterator[Child]:
    form, model = visit.form, visit.model
    texts = form.text("text"), form.text("second")
    source = (visit.model_key, model.name, texts)
    result = visit.recall("attention", source, lambda: model.attention(*texts), lambda made: 2 * made.keys.nbytes)
    filters = cast(Direction, form.choice("direction", DIRECTIONS)), form.flag("plain"), form.flag("merge")
    selection = select(result.encoding, *filters)
    overview = visit.recall(
        "overview", (source, filters), lambda: survey(result, selection), lambda made: len(made.picture)
    )

    layers, heads = (range(1, count + 1) for count in result.queries.shape[:2])
    layer, numbered_head = form.place("layer", layers, 1) - 1, form.place("head", heads, 1)
    head = None if form.flag("mean") else numbered_head - 1
    weights = result.head_weights(layer, head)
    shown = selection.of(weights)

    yield _shaded_strip(form, result, selection, weights)
    yield element(
        "div.controls",
        form.slider("layer", say("Layer"), layers, layer + 1),
        form.slider("head", say("Head"), heads, numbered_head, resets="mean"),
        form.switch("mean", say("Mean of all heads")),
    )
    yield element(
        "div.attention",
        element(
            "div",
            attention_map(selection.labels(selection.rows), selection.labels(selection.columns), shown, click="cell"),
        ),
        element(
            "div",
            element("p.habit", _habit(overview, layer, head)),
            overview_grid(overview, layer, head, held=grid_key(overview) in visit.held),
            note(element("span.nowrap", f"{sign} {habit_title(habit)}") for habit, (sign, _) in HABITS.items() if sign),
        ),
    )
    yield _cell(form, result, selection, layer, head, shown)
    if shown.sum(axis=1).min() < 0.999:
        yield note(say("Some columns are hidden, so the rows on show sum to less than 1."))
    yield note(say("Attention shows where information flows. It is not an explanation of the model's answer."))


def _shaded_strip(form: Form, result: Attention, selection: Selection, weights: Floats) -> Child:
    chosen = next((position for position in form.integers("token") if position < len(weights)), None)

    def clickable(position: int, _token: Token) -> dict[str, object]:
        inputs = as_inputs({"token": "" if position == chosen else position})
        return {"data_set": inputs, "aria_pressed": position == chosen and "true"}

    if chosen is None:
        return strip(result.encoding, extras=clickable), note(
            say("Click a token to see where it looks, or a cell to see its arithmetic.")
        )
    row, tokens = weights[chosen], result.tokens
    most = int(np.argmax(row))
    looks = say(
        "“{token}” looks most at “{other}” ({share}).",
        token=tokens[chosen],
        other=tokens[most],
        share=percent(row[most]),
    )
    # The keyboard's way to a cell.
    sides = (selection.rows, chosen), (selection.columns, most)
    cell = [str(index) for groups, position in sides for index, group in enumerate(groups) if position in group]
    opening = len(cell) == 2 and setter(say("Inside this cell"), {"cell": ",".join(cell)}, "link")
    return strip(result.encoding, shades=(row / row[most]).tolist(), extras=clickable), note(looks, " ", opening)


def _habit(overview: Overview, layer: int, head: int | None) -> str:
    if head is None:
        return say("Layer {layer}, mean of all heads", layer=layer + 1)
    habit, share = overview.habits[layer][head]
    title = say("Layer {layer}, head {head}: {habit}", layer=layer + 1, head=head + 1, habit=habit_title(habit))
    if habit in ("broad", "mixed"):
        return say("{title} (on this input, {share:.0%} of the greatest possible spread)", title=title, share=share)
    return say("{title} (on this input, {share:.0%} of the weight)", title=title, share=share)


def _cell(form: Form, result: Attention, selection: Selection, layer: int, head: int | None, shown: Floats) -> Child:
    match form.integers("cell"):
        case [row, column] if row < len(selection.rows) and column < len(selection.columns):
            return element(
                "div",
                cell_card(result, layer, head, selection.rows[row], selection.columns[column], shown[row, column]),
                data_reveal=f"{row},{column}",
            )
    return None


TAB = Tab("attention", message("Attention"), draw, examples=("attention",))
