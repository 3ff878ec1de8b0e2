import base64
import io
import json
import time
import zipfile
from pathlib import Path

import psutil
import pytest

import bertdemo
from bertdemo.ui.lab import runs

STORY = "Owls hunt at night. They fly over the field. Mice hide in the grass.\n\nIt rains. The river is high."
OWN_TEXT = {"sample": "", "corpus": STORY}
LEARN = OWN_TEXT | {"part": "learn"}


def examples(ask, inputs):
    return [
        json.loads(line)
        for line in base64.b64decode(ask("training", inputs, download="examples")["content"]).splitlines()
    ]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("sample", ["en", "zh", "vi"])
def test_counts_converge_on_the_recipe(ask, sample):
    shares = ask("training", {"sample": sample, "batches": "100"}).texts("td")[1::3]
    assert [float(share[:-1]) for share in shares] == pytest.approx([15, 80, 10, 10, 50], abs=3)


def test_a_binding_cap_is_shown(ask):
    drawn = ask("training", {"most_masks": "1", "batches": "5"})
    assert "The cap of 1 masks bound in" in drawn.texts("notice")[0]
    assert float(drawn.texts("td")[1][:-1]) < 10


def test_the_download_is_the_batch_on_show(ask):
    inputs = OWN_TEXT | {"batch": "4", "kind": "character", "length": "12", "seed": "7"}
    rows, drawn = examples(ask, inputs), ask("training", inputs)
    assert ["".join(row["tokens"]) for row in rows] == drawn.texts("tokens")
    assert [row["next_sentence"] for row in rows] == drawn.texts("b")
    assert [[*map(int, line.split())] for line in drawn.texts("pre")[0].splitlines()] == [
        row["input_ids"] + [0] * (12 - len(row["input_ids"])) for row in rows
    ]


def test_text_as_people_save_it_gives_the_same_data(ask):
    saved = "\ufeff" + STORY.replace("\n\n", "\r\n  \r\n") + "\r\n"
    assert examples(ask, OWN_TEXT | {"corpus": saved}) == examples(ask, OWN_TEXT)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"corpus": "Only one sentence."}, "two sentences"),
        ({"corpus": "Caf\ufffd is open. We go."}, "not UTF-8"),
        ({"masked": "95"}, "more than 100%"),
        ({"batch": "1000"}, "Batch size must be a whole number from 2 to 32"),
        ({"part": "learn", "probe": "No mask here."}, "needs one [MASK]"),
    ],
)
def test_what_is_missing_is_named(ask, inputs, cause):
    assert cause in ask("training", OWN_TEXT | inputs, action="start").texts("problem")[0]


def test_a_run_is_private_limited_and_freed(ask, site, monkeypatch, tmp_path):
    monkeypatch.setattr(runs, "MOST_RUNNING", 1)
    ask("training", LEARN | {"objective": "mask"}, "owner", action="start")
    run = site.runs.of("owner")
    assert "which is the limit" in ask("training", LEARN, "other", action="start").texts("problem")[0]
    wait_until(lambda: len(run.snapshots) > 1)
    assert psutil.Process(run.process.pid).environ()["OMP_NUM_THREADS"] == "1"
    ask("training", LEARN, "owner", action="stop")
    wait_until(lambda: not run.running)
    assert run.snapshots[-1]["seconds"] < run.order.seconds
    assert not Path(run.process.args[-1]).exists()

    assert ask("mask", {"model": "~own"}, "owner").find("bar")
    assert "no next sentence head" in ask("next", {"model": "~own"}, "owner").texts("problem")[0]
    assert "not on offer" in ask("mask", {"model": "~own"}, "other").texts("problem")[0]
    assert ask("training", LEARN, "other", download="model")["problem"] == "Train a model first."
    assert not ask("training", {"part": "learn"}, "other").figures

    archive = base64.b64decode(ask("training", LEARN, "owner", download="model")["content"])
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path)
    assert repr(bertdemo.load(tmp_path / "my-bert").fill_mask("[MASK].")) == repr(run.model.fill_mask("[MASK]."))

    ask("training", LEARN, "owner", action="start")
    again = site.runs.of("owner")
    site.forget("owner")
    wait_until(lambda: not again.running)
    assert site.runs.of("owner") is None
    assert again.process.returncode != 0
