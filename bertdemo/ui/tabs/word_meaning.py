"""Word meaning."""

from collections.abc import Iterator
from itertools import combinations

from bertdemo.errors import message
from bertdemo.tasks.word_meaning import Meanings, neighbours, word_meanings
from bertdemo.ui import figures
from bertdemo.ui.evidence import evidence
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element
from bertdemo.ui.strip import notices, strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import card, cards, note, shaded, table
from bertdemo.ui.workbench import Tab, workbench


def draw(visit: Visit) -> Html:
    form = visit.form
    return workbench(
        say(
            "One vector comes out for each token. It enters as a dictionary entry, and each layer mixes in its context."
        ),
        [
            form.text_box("sentences", say("Sentences, one a line"), 5),
            form.text_box("words", say("Words to follow, with commas between"), 1),
        ],
        lambda: _result(visit),
        example_buttons("meaning", form),
    )


def _result(visit: Visit) -> Iterator[Child]:
    form, model = visit.form, visit.model
    texts = form.text("sentences"), form.text("words")
    key = (visit.model_key, model.name, texts)
    meanings = visit.recall("meaning", key, lambda: word_meanings(model, *texts), lambda made: made.vectors.nbytes)
    layers = range(len(meanings.vectors))
    layer = form.place("layer", layers, layers[-1])
    names = [f"{number} {use.word}" for number, use in enumerate(meanings.uses, start=1)]

    for number, use in enumerate(meanings.uses, start=1):
        yield element("div.numbered", element("b", number), strip(use.encoding, read=use.positions, legend=False))
        yield notices(use.encoding)
    yield element("div.controls", form.slider("layer", say("Layer (0 is the embeddings)"), layers, layer))
    rows = (
        [name, *(shaded(f"{cosine:.2f}", cosine**3) for cosine in row)]
        for name, row in zip(names, meanings.cosines[layer].tolist(), strict=True)
    )
    yield cards(
        card(
            say("Cosine: 1 means the same direction"),
            table(["", *names], rows, "cosines"),
            _extremes(meanings, names, layer),
        ),
        card(say("A flat map of the vectors"), _map(meanings, names, layer)),
    )
    nearest = neighbours(model, meanings.vectors[layer])
    rows = (
        [name, *(f"{word} {cosine:.2f}" for word, cosine in words)] for name, words in zip(names, nearest, strict=True)
    )
    yield card(
        say("Nearest neighbours in the vocabulary"),
        table(["", *range(1, len(nearest[0]) + 1)], rows, "neighbours"),
        note(say("These compare each vector with the input embeddings, which later layers have moved far from.")),
    )
    yield evidence(model, "word_meaning", say("cosine of one word in two sentences"), None, ".2f")


def _extremes(meanings: Meanings, names: list[str], layer: int) -> Iterator[Child]:
    cosines = meanings.cosines
    pairs = sorted(combinations(range(len(names)), 2), key=lambda pair: -cosines[layer][pair].item())
    for title, (first, second) in zip((say("Closest"), say("Farthest")), (pairs[0], pairs[-1]), strict=True):
        now, before = cosines[layer, first, second].item(), cosines[0, first, second].item()
        pair = {"first": names[first], "second": names[second]}
        yield element(
            "p.extreme",
            say(
                "{title}: “{first}” and “{second}”, {now:.2f}. They entered at {before:.2f}.",
                title=title,
                now=now,
                before=before,
                **pair,
            ),
        )


def _map(meanings: Meanings, names: list[str], layer: int) -> Html:
    x, y = meanings.flat_maps[layer].T.tolist()
    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": list(map(figures.plain, names)),
        "textposition": "top center",
        "marker": {"size": 12, "color": figures.PALETTE[: len(names)]},
        "hovertemplate": "%{text}<br>%{x:.2f}, %{y:.2f}<extra></extra>",
        "cliponaxis": False,
    }
    # One scale for every layer, so that the slider shows the points move apart.
    reach = 0.05 + 1.15 * meanings.flat_maps.abs().max().item()
    return figures.figure(
        "map",
        say("A flat map of the vectors"),
        [points],
        270,
        xaxis=figures.axis(say("main direction"), range=[-reach, reach]),
        yaxis=figures.axis(say("second direction"), range=[-reach, reach]),
    )


TAB = Tab("meaning", message("Word meaning"), draw, examples=("meaning",))
