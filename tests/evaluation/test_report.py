import json
import shutil
from dataclasses import replace

import pytest
import torch

from bertdemo.errors import SetupError
from bertdemo.evaluation import reference
from bertdemo.evaluation.report import evaluate
from bertdemo.model.checkpoint import open_model, save_model
from bertdemo.model.config import Head
from bertdemo.model.heads import Network


def metrics_of(data, model, compared=False):
    out = data.parent / "scores.json"
    evaluate(data, str(model), out, 8, compared)
    return json.loads(out.read_bytes())


def test_every_score_and_experiment_is_written_beside_the_model_and_printed(data, tiny_folder, tmp_path, capsys):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    evaluate(data, str(folder), None, 8, False)
    metrics, printed = json.loads((folder / "metrics.json").read_bytes()), capsys.readouterr().out
    names = (
        "mask_en mask_zh mask_en_bert_style next_sentence order squad1_f1 squad2_f1 unrelated_no_answer answer_zh_f1"
    )
    assert {*names.split(), "sentiment_en", "mnli", "tag_en"} <= set(metrics["scores"])
    assert not [name for name in metrics["scores"] if "_vi" in name]
    for name, score in metrics["scores"].items():
        assert set(score) == {"value", "samples"} and 0 <= score["value"] <= 1 <= score["samples"]
        assert name in printed
    kinds, layers = ["character", "wordpiece", "word"], ["0", "1", "2"]
    assert {name: list(effect["values"]) for name, effect in metrics["experiments"].items()} == {
        "context": ["both", "left", "right"],
        "slot": ["masked", "random", "kept"],
        "separator": ["intact", "removed", "moved", "one segment", "neither"],
        "padding": ["with_mask", "without_mask"],
        "cls_similarity": layers,
        "position": ["cls", "words", "last"],
        "shuffle": ["with_positions", "without_positions"],
        "vocabulary_length": kinds,
        "vocabulary_unknown": kinds,
        "word_meaning": layers,
    }
    assert metrics_of(data, folder) == metrics


def test_a_model_that_always_says_the_same_scores_the_share_of_that_label(data, tiny_folder, tmp_path):
    network, tokenizer = open_model(tiny_folder)
    for head, favourite in {"sentiment": 1, "inference": 1, "tag": 0, "next_sentence": 0}.items():
        network.heads[head].weight.zero_()
        network.heads[head].bias.copy_(torch.arange(len(network.heads[head].bias)) == favourite)
    save_model(tmp_path / "model", network, tokenizer)
    metrics = metrics_of(data, tmp_path / "model")
    expected = {"sentiment_en": 0.75, "mnli": 1, "tag_en": 1 / 3, "next_sentence": 0.5, "order": 0}
    assert {name: metrics["scores"][name]["value"] for name in expected} == pytest.approx(expected)
    assert set(metrics["experiments"]["separator"]["values"].values()) == {0.5}


def test_absent_heads_and_heads_for_other_labels_are_skipped(data, tiny, tmp_path):
    heads = {"sentiment": Head(("ham", "spam")), "tag": Head(("O", "B-PER")), "answer": Head()}
    save_model(tmp_path / "model", Network(replace(tiny.network.config, heads=heads)), tiny.tokenizer)
    shutil.rmtree(data / "qa/en")
    metrics = metrics_of(data, tmp_path / "model")
    assert list(metrics["scores"]) == ["answer_zh_f1"]
    assert "padding" in metrics["experiments"] and "context" not in metrics["experiments"]


def test_a_model_compared_with_itself_ties(data, tiny_folder, monkeypatch):
    monkeypatch.setattr(reference, "BY_LANGUAGE", dict.fromkeys(("en", "zh"), str(tiny_folder)))
    scores = metrics_of(data, tiny_folder, compared=True)["scores"]
    for name in ("mask_zh", "next_sentence", "order"):
        other = scores[name]["reference"]
        assert (other["model"], other["value"], other["samples"]) == (
            str(tiny_folder),
            other["ours"],
            scores[name]["samples"],
        )


def test_mistakes_are_named_before_any_work(data, tiny_folder, tmp_path):
    model = str(tiny_folder)
    for arguments, said in [
        ((data, "school/tiny-bert", None), "give --out"),
        ((data, model, tmp_path), "is a folder"),
        ((data, model, tmp_path / "nowhere" / "scores.json"), "cannot be written"),
        ((data / "text/en/train", model, None), "has no dev files"),
        ((tmp_path / "nowhere", model, None), "does not exist"),
    ]:
        with pytest.raises(SetupError, match=said):
            evaluate(*arguments, 8, False)
