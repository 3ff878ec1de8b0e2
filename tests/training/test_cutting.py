from dataclasses import replace
from random import Random

import pytest
import torch
from transformers import DistilBertConfig, DistilBertForMaskedLM

import bertdemo
from bertdemo.model import hub
from bertdemo.model.config import Config, Head, Shape
from bertdemo.model.heads import Network
from bertdemo.training import run
from bertdemo.training.batches import collate
from bertdemo.training.cutting import cut_down, least_squares
from bertdemo.training.donor import Donors, open_donor
from bertdemo.training.examples import text_example
from bertdemo.training.files import find_files
from bertdemo.training.masking import Masking
from bertdemo.training.objective import Objective
from bertdemo.training.recipes import BUNDLED

NARROW = Shape(layers=2, hidden_size=24, attention_heads=3, feed_forward_size=48, max_tokens=64)


@pytest.fixture
def distilbert(tiny, tiny_folder, tmp_path, monkeypatch):
    """A random DistilBERT on disk, where a download would have put it."""
    torch.manual_seed(0)
    config = DistilBertConfig(
        vocab_size=tiny.tokenizer.size, dim=32, n_layers=2, n_heads=4, hidden_dim=64, initializer_range=0.1
    )
    model = DistilBertForMaskedLM(config).eval()
    model.save_pretrained(tmp_path / "donor")
    tiny.tokenizer.backend.save(str(tmp_path / "donor/tokenizer.json"))
    monkeypatch.setattr(hub, "download", lambda repo: tmp_path / repo)
    return model, Donors("donor", str(tiny_folder))


def test_least_squares_recovers_a_linear_map():
    generator = torch.Generator().manual_seed(0)
    inputs, weight, bias = (torch.randn(size, generator=generator) for size in ((200, 6), (3, 6), (3,)))

    torch.testing.assert_close(least_squares(inputs, inputs @ weight.T + bias, ridge=0), (weight, bias))


def test_a_donor_in_its_own_vocabulary_gives_what_transformers_gives(distilbert, tiny):
    theirs, donors = distilbert
    ours = open_donor(donors, tiny.tokenizer, ["Owls hunt at night."])
    ids = torch.tensor([[2, *tiny.tokenizer.ids(["Owls hunt at night."])[0], 3]])

    scores = ours.scores("mask", ours.encoder(ids, torch.zeros_like(ids)))
    torch.testing.assert_close(scores, theirs(ids).logits, atol=1e-4, rtol=0)


def test_a_word_that_the_donor_lacks_is_the_mean_of_its_pieces(distilbert, tiny, tokenizer):
    theirs, donors = distilbert
    table = open_donor(donors, tokenizer, ["The bread."]).encoder.embeddings.token.weight
    pieces = tiny.tokenizer.ids(["bread"])[0]

    assert len(pieces) > 1
    expected = theirs.get_input_embeddings().weight[pieces].mean(dim=0)
    torch.testing.assert_close(table[tokenizer.backend.token_to_id("bread")], expected)


def test_a_cut_model_tracks_the_large_one_on_text_that_it_was_not_fitted_to(distilbert, tiny):
    large, random = open_donor(distilbert[1], tiny.tokenizer, ["Owls."]), Random(0)
    small = Network(Config(NARROW, tiny.tokenizer.size, {"mask": Head()})).eval()
    generator = torch.Generator().manual_seed(0)
    small.randomise(generator)

    def batch():
        texts = ([tiny.tokenizer.random_word(random) for _ in range(20)] for _ in range(128))
        return collate([[text_example(text, tiny.tokenizer, Masking(rate=0.3), random)] for text in texts], 0)

    def agreement(unseen):
        scores = [Objective(network).predict(unseen)["mask"][0] for network in (large, small)]
        return torch.stack([(each - each.mean(dim=0)).flatten() for each in scores]).corrcoef()[0, 1]

    assert abs(agreement(batch())) < 0.1
    cut_down(large, small, batch(), generator)
    assert agreement(batch()) > 0.6


def test_the_bundled_recipe_runs_from_a_donor_to_six_heads(distilbert, job, data_folder, shrunk):
    recipe, said = shrunk(BUNDLED, shape=NARROW, donors=distilbert[1], steps=8), []
    run.train(replace(job, files=find_files([data_folder]), recipe=recipe), said.append)

    assert "Cutting donor down to size." in said
    assert len(bertdemo.load(job.out).heads) == 6
