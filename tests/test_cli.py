"""`bertdemo train` as a person runs it."""

import json
import os
import shlex
import subprocess
import sys
import time

import pytest

import bertdemo
from bertdemo.cli import main
from bertdemo.model.checkpoint import open_network
from bertdemo.paths import SAMPLES

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


def command(*arguments):
    """Run in this process, and return the exit status or the message that took its place."""
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


def test_with_no_corpus_it_trains_on_the_samples_and_says_how_to_serve_them(tmp_path, capsys):
    out = tmp_path / "Mira's model"
    assert command("train", "--out", out, "--steps", 2) == 0

    printed = capsys.readouterr()
    assert "Training 100%" in printed.err
    assert printed.out.count("[MASK]") == 6
    assert shlex.split(printed.out.splitlines()[-1]) == ["bertdemo", "serve", "--model", str(out)]
    assert bertdemo.load(out).heads["mask"].languages == ("en", "vi", "zh")


def test_a_csv_is_fine_tuned_on_and_scored_on_its_held_out_rows(tmp_path, tiny_folder, capsys):
    table = tmp_path / "pairs.csv"
    table.write_text("Premise;Hypothesis;Label\n" + "Owls hunt.;Owls hunt.;same\nOwls hunt.;We ate.;other\n" * 20)
    assert command("train", table, "--from", tiny_folder, "--out", tmp_path / "out", "--steps", 2) == 0

    printed = capsys.readouterr().out
    assert "Recipe: fine-tune" in printed
    assert "other (20), same (20)" in printed
    assert "% of 36" in printed and "% of 4\n" in printed
    assert set(bertdemo.load(tmp_path / "out").inference("Owls hunt.", "We ate.").probabilities) == {"other", "same"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.txt --out out", "missing.txt does not exist"),
        ("latin.txt --out out", "latin.txt, line 1: this is not UTF-8"),
        ("--out latin.txt", "latin.txt cannot be used as the output folder"),
        ("--out out --cache latin.txt", "latin.txt: File exists"),
        ("--out out --recipe huge", "There is no recipe 'huge'"),
        ("--out out --steps 1 --minutes 1", "not both"),
        ("--out out --from ./no/such/model", "There is no folder"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "latin.txt").write_bytes(b"Caf\xe9.")

    assert cause in command("train", *arguments.split())
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"latin.txt": b"Caf\xe9."}


@pytest.mark.parametrize("arguments", ["train --minutes nan", "train --steps 0", "data --megabytes 0"])
def test_an_impossible_number_is_a_usage_error(tmp_path, arguments):
    assert command(*arguments.split(), "--out", tmp_path) == 2


@pytest.mark.parametrize(("stop", "status"), [("kill", -9), ("terminate", 130)])
@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_killed_run_resumes_to_the_same_model(tmp_path, tiny_folder, capsys, stop, status):
    train = ["train", SAMPLES / "en.txt", "--from", tiny_folder, "--recipe", "fine-tune", "--steps", "20", "--out"]
    child = [sys.executable, "-m", "bertdemo", *train]
    with subprocess.Popen([*child, tmp_path / "killed"], env=ONE_THREAD) as process:
        while process.poll() is None and not (tmp_path / "killed/checkpoint.safetensors").exists():
            time.sleep(0.005)
        getattr(process, stop)()
    assert process.returncode == status

    assert command(*train, tmp_path / "killed") == command(*train, tmp_path / "whole") == 0
    assert "Resuming from step" in capsys.readouterr().out
    resumed, whole = (open_network(tmp_path / name).state_dict() for name in ("killed", "whole"))
    # The child had one thread and this process may have more, which rounds sums differently.
    assert all(resumed[name].allclose(whole[name], rtol=1e-3, atol=1e-6) for name in whole)


def test_two_processes_under_torchrun_train_one_model_on_twice_the_data(tmp_path, tiny_folder):
    table = tmp_path / "reviews.csv"
    table.write_text("text,label\n" + "Owls hunt.,a\nWe ate.,b\n" * 4)
    train = ["train", SAMPLES / "en.txt", table, "--from", tiny_folder, "--out"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--standalone"]
    ran = subprocess.run(
        [*torchrun, "--local-addr", "127.0.0.1", "-m", "bertdemo", *train, tmp_path / "two", "--steps", "3"],
        env=ONE_THREAD,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("bertdemo serve") == 1

    assert command(*train, tmp_path / "one", "--steps", 6) == 0
    two, one = (json.loads((tmp_path / name / "training_log.json").read_text()) for name in ("two", "one"))
    assert (two["step"], two["tokens"]) == (3, one["tokens"])
    assert set(bertdemo.load(tmp_path / "two").heads) == {"mask", "next_sentence", "sentiment"}
