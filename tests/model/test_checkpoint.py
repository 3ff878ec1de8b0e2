import json
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import torch

import bertdemo
from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import open_model, replacing, save_model
from bertdemo.model.config import Head, Shape

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def folder(tiny_folder, tmp_path):
    return Path(shutil.copytree(tiny_folder, tmp_path / "model"))


def refusal(source):
    with pytest.raises(SetupError) as caught:
        bertdemo.load(source)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_saving_an_opened_model_changes_no_file(tiny, tiny_folder, tmp_path):
    save_model(tmp_path, *open_model(tiny.folder))
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        assert (tmp_path / name).read_bytes() == (tiny_folder / name).read_bytes(), name


def test_a_folder_saved_in_format_1_opens_whole():
    """Never regenerate this folder: it stands for the models that users have already saved."""
    bert = bertdemo.load(FORMAT_1)
    assert bert.network.config.shape == Shape(1, 8, 2, 12, max_tokens=32)
    assert bert.head("answer") == Head(languages=("en", "vi", "zh"), abstains=True)
    assert bert.head("sentiment").labels == ("negative", "positive")
    stored = safetensors.torch.load_file(FORMAT_1 / "model.safetensors")
    assert bert.parameter_count == sum(tensor.numel() for tensor in stored.values())

    expected = json.loads((FORMAT_1 / "expected.json").read_bytes())
    encoding = bert.attention(*expected["texts"]).encoding
    assert encoding.texts == expected["tokens"]
    assert len(bert.heads) == 6
    for head in bert.heads:
        scores = bert.scores(head, bert.encode(encoding)[0])[:3]
        assert scores.tolist() == pytest.approx(expected["scores at [CLS]"][head], abs=1e-4), head


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_missing_or_truncated_file_is_named(folder, name):
    whole = (folder / name).read_bytes()
    for kept in (0, len(whole) - 100):
        (folder / name).write_bytes(whole[:kept])
        assert refusal(folder).startswith(f"{folder / name} is damaged or incomplete")
    (folder / name).unlink()
    assert refusal(folder) == f"{folder / name} is missing."


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"model_type": "roberta"}, "not a standard BERT: its model_type is 'roberta'"),
        ({"hidden_act": "relu"}, "its hidden_act is 'relu'"),
        ({"position_embedding_type": "relative_key"}, "its position_embedding_type"),
        ({"bertdemo": {"format": 2}}, "newer bertdemo"),
        ({"num_hidden_layers": 3}, "it has no 'bert.encoder.layer.2"),
        ({"intermediate_size": 65}, "size mismatch"),
        ({"num_attention_heads": 5}, "5 attention heads"),
    ],
)
def test_a_config_that_does_not_fit_is_refused(folder, change, said):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | change))
    assert said in refusal(folder)


def test_a_pickle_is_never_opened(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "Other formats can run code, and are refused" in refusal(folder)


def test_a_file_or_a_missing_folder_is_no_model(folder):
    assert "is a file. Give the folder" in refusal(folder / "config.json")
    assert refusal(str(folder / "nowhere")) == f"There is no folder {folder / 'nowhere'}."


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "config.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half of the n")
        raise KeyboardInterrupt
    assert path.read_text() == "old"


def test_opening_draws_no_random_numbers(tiny_folder):
    before = torch.get_rng_state()
    open_model(tiny_folder)
    assert torch.equal(torch.get_rng_state(), before)
