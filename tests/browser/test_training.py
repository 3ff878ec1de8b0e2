import json
import zipfile

import psutil
import pytest
from playwright.sync_api import expect

from bertdemo.paths import BUNDLED_MODEL, METRICS, TRAINING_LOG


def test_making_data_from_a_file(visit):
    student = visit("training")
    saved = "\ufeffZebras run. Zebras eat.\r\n \r\nYaks sleep. Yaks wake.\r\n".encode()
    student.view.locator("[type=file]").set_input_files(
        {"name": "notes.txt", "mimeType": "text/plain", "buffer": saved}
    )
    expect(student.view.locator(".batch")).to_contain_text("zebras")
    student.fill(batch=4, rate=50).click("Next batch")
    rows = [json.loads(line) for line in student.download("JSON Lines").read_bytes().splitlines()]
    assert ["".join(row["tokens"]) for row in rows[4:]] == student.texts(".batch .tokens")
    assert student.texts(".counts td")[0].startswith(f"{sum(len(row['fates']) for row in rows)} /")


def test_a_model_learns_and_is_used_and_freed(visit, server):
    student = visit("training", part="learn", seconds=120).click("Start training")
    student.page.wait_for_function(
        "document.querySelector('[data-key=loss-mask]')?.data?.[0].y.length > 2", timeout=120_000
    )
    student.click("Stop")
    expect(student.view.get_by_text("Download the model")).to_be_visible()
    losses, chance = student.wait().plotted("loss-mask", "y"), student.plotted("loss-mask", "y", 2)[0]
    assert losses[0] == pytest.approx(chance, abs=0.3)
    assert losses[-1] < chance - 0.5
    assert "my-bert/model.safetensors" in zipfile.ZipFile(student.download("Download the model")).namelist()

    student.click("Use this model", "mask")
    expect(student.page.locator("[name=model] option:checked")).to_have_text("Your own model")
    assert len(student.shares()) == 5
    assert "Your own model" not in visit().page.locator("[name=model]").text_content()

    student.page.get_by_role("tab", name="Training").click()
    student.wait("training").click("Start training")
    workers = psutil.Process(server.process.pid).children()
    student.page.close()
    assert [len(part) for part in psutil.wait_procs(workers, timeout=60)] == [1, 0]


def test_the_bundled_curves_and_scores_are_the_stored_ones(visit):
    student = visit("training", part="bundled")
    paths = *sorted(BUNDLED_MODEL.glob("run_*_log.json")), BUNDLED_MODEL / TRAINING_LOG, BUNDLED_MODEL / METRICS
    *runs, metrics = (json.loads(path.read_bytes()) for path in paths)
    assert student.plotted("loss-mask", "y") == [entry["train"]["mask"] for run in runs for entry in run["log"]]
    steps = student.plotted("loss-mask", "x")
    assert steps == sorted(set(steps))
    assert student.texts(".scores td")[0] == f"{metrics['scores']['mask_en']['value']:.1%}"
