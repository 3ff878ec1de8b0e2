import base64

import numpy as np
import pytest

from bertdemo.tasks.model import Model

PAIR = {"text": "the dog bit the owz", "second": "owls hunt"}


def weights_of(drawn):
    packed = drawn.figures["attention"]["data"][0]["z"]
    return np.frombuffer(base64.b64decode(packed["bdata"]), "<f4").reshape([*map(int, packed["shape"].split(","))])


def test_changing_head_makes_no_forward_pass(ask, tiny, monkeypatch):
    expected = tiny.attention(*PAIR.values()).weights
    ask("attention", PAIR)
    monkeypatch.setattr(Model, "encode", None)
    np.testing.assert_allclose(
        weights_of(ask("attention", PAIR | {"layer": "2", "head": "3"})), expected[1, 2], atol=1e-6
    )
    np.testing.assert_allclose(weights_of(ask("attention", PAIR | {"mean": "1"})), expected[0].mean(axis=0), atol=1e-6)


def test_the_overview_is_sent_once(ask):
    key = ask("attention", PAIR).find("thumbnails")[0].attributes["data-key"]
    assert "data:image" not in ask("attention", PAIR, held=[key]).html
    assert "data:image" in ask("attention", PAIR | {"plain": "1"}, held=[key]).html
    assert "data:image" in ask("attention", PAIR, visitor="another", held=[key]).html


def test_filters_choose_rows_and_columns(ask):
    layout = ask("attention", PAIR | {"direction": "B to A", "plain": "1", "merge": "1"}).figures["attention"]["layout"]
    assert layout["yaxis"]["ticktext"] == ["owls", "hunt"]
    assert layout["xaxis"]["ticktext"] == ["the", "dog", "bit", "the", "owz"]


def test_a_cell_shows_its_own_arithmetic(ask):
    drawn = ask("attention", PAIR | {"cell": "2,3", "head": "2"})
    head, dot, scaled, softmax = map(float, drawn.texts("td"))
    assert head == 2
    assert scaled == pytest.approx(dot / 8**0.5, abs=0.01)
    assert softmax == pytest.approx(weights_of(drawn)[2, 3], abs=1e-4)


def test_a_chosen_token_leads_to_its_strongest_cell(ask):
    drawn = ask("attention", PAIR | {"token": "2"})
    assert drawn.inputs_set_by("Inside this cell") == {"cell": f"2,{weights_of(drawn)[2].argmax()}"}
