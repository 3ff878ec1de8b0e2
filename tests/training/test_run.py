import json
import signal
from dataclasses import replace
from statistics import fmean

import pytest
import safetensors.torch
import torch

import bertdemo
from bertdemo import InputError
from bertdemo.model.config import IS_NEXT
from bertdemo.training import run
from bertdemo.training.corpus import Corpus
from bertdemo.training.dataset import StageDataset
from bertdemo.training.files import find_files
from bertdemo.training.loop import Trainer
from bertdemo.training.masking import Masking
from bertdemo.training.output import claimed
from bertdemo.training.recipes import BALANCE, FINE_TUNE, FULL, ORDER, POLISH, SMALL, Stage
from bertdemo.training.sources import Style
from bertdemo.training.summary import hits

ALL_HEADS = {"mask", "next_sentence", "answer", "sentiment", "tag", "inference"}
MODEL = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "training_log.json"]


def train(job):
    said = []
    run.train(job, said.append)
    return "\n".join(said)


def weights(job):
    return (job.out / "model.safetensors").read_bytes()


def log(job):
    return json.loads((job.out / "training_log.json").read_text())


@pytest.fixture
def interrupt(monkeypatch):
    """Run a job, and press Ctrl-C during one of its steps."""

    def interrupt(job, step=2):
        whole_run = Trainer.run

        def interrupted_run(trainer, budget):
            for losses in whole_run(trainer, budget):
                if trainer.progress.step == step:
                    signal.raise_signal(signal.SIGINT)
                yield losses

        with monkeypatch.context() as patch:
            patch.setattr(Trainer, "run", interrupted_run)
            assert run.train(job) is None

    return interrupt


def test_a_run_learns_its_text_and_leaves_only_the_model(job, write, shrunk):
    file = write("rhyme.txt", "The cat drinks milk. The dog eats bread. The bird sings songs.\n\n" * 12)
    job = replace(job, files=[file], recipe=shrunk(SMALL), steps=300)
    train(job)

    bert = bertdemo.load(job.out)
    assert bert.fill_mask("The cat drinks [MASK].").masks[0].candidates[0].token == "milk"
    assert bert.fill_mask("The dog eats [MASK].").masks[0].candidates[0].token == "bread"
    assert sorted(path.name for path in job.out.iterdir()) == MODEL
    first, *_, last = log(job)["log"]
    assert last["held_out"]["mask"] < first["held_out"]["mask"] / 2


@pytest.mark.parametrize(
    ("text", "heads"),
    [
        ("The dog ran. The cat sat.", {"mask", "next_sentence"}),
        ("The dog ran.\nThe cat sat.\nTom ate.\n" * 20, {"mask", "next_sentence"}),
        ("The dog ran. The dog ran.", {"mask", "next_sentence"}),
        ("The dog ran.\n\nThe cat sat.\n\n" * 20, {"mask"}),
        ("Hello", {"mask"}),
    ],
    ids=["two sentences", "one document, a sentence a line", "one sentence twice", "lone sentences", "one word"],
)
def test_any_text_trains_and_a_missing_head_is_explained(job, write, text, heads):
    said = train(replace(job, files=[write("odd.txt", text)]))

    assert set(bertdemo.load(job.out).heads) == heads
    assert ("no next-sentence head" in said) == ("next_sentence" not in heads)


def test_an_empty_file_is_refused_and_leaves_no_folder(job, write):
    with pytest.raises(InputError, match=r"no text to train on in .*empty\.txt"):
        train(replace(job, files=[write("empty.txt", " \n\n")]))
    assert not job.out.exists()


def test_the_seed_decides_the_model_and_the_way_a_file_was_saved_does_not(job, write, stories, tmp_path):
    from_windows = write("windows.txt", "\ufeff" + stories[:3000].replace("\n\n", "\n \n").replace("\n", "\r\n"))
    same, other = (
        replace(job, files=[from_windows], out=tmp_path / "same"),
        replace(job, seed=1, out=tmp_path / "other"),
    )
    for each in (job, same, other):
        train(each)

    assert weights(job) == weights(same) != weights(other)


@pytest.mark.parametrize(("step", "overwrite"), [(2, False), (7, True), (8, False)])
def test_a_resumed_run_equals_a_whole_one(job, data_folder, shrunk, interrupt, tmp_path, step, overwrite):
    job = replace(job, files=find_files([data_folder]), recipe=shrunk(FULL, steps=8), overwrite=overwrite)
    whole = replace(job, out=tmp_path / "whole")
    train(whole)
    interrupt(job, step)
    assert not (job.out / "model.safetensors").exists()

    assert f"Resuming from step {step}." in train(job)
    assert weights(job) == weights(whole)
    assert log(job)["tokens"] == log(whole)["tokens"]


def test_a_failed_save_keeps_the_checkpoint_before_it(job, interrupt, monkeypatch):
    def fill_the_disk(tensors, path, metadata):
        path.write_bytes(b"half a file")
        raise safetensors.SafetensorError("No space left on device")

    interrupt(job)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="cannot be written: No space left"):
        patch.setattr(safetensors.torch, "save_file", fill_the_disk)
        train(job)

    assert "Resuming from step 2." in train(job)


def test_a_model_is_replaced_only_when_asked_and_only_at_the_end(job, interrupt):
    train(job)
    (job.out / "metrics.json").write_text("{}")
    before, other = weights(job), replace(job, seed=1)
    with pytest.raises(InputError, match="already holds a model"):
        train(other)
    interrupt(replace(other, overwrite=True))
    assert weights(job) == before

    train(replace(other, overwrite=True))
    assert weights(job) != before
    assert not (job.out / "metrics.json").exists()


def test_another_runs_checkpoint_is_neither_resumed_nor_lost(job, interrupt, write):
    interrupt(job)
    other = replace(job, files=[write("other.txt", "The dog ran. The cat sat.")])
    with pytest.raises(InputError, match="unfinished run with other data"):
        train(other)

    assert "Resuming" in train(job)


def test_a_damaged_checkpoint_needs_overwrite(job, interrupt):
    interrupt(job)
    (job.out / "checkpoint.safetensors").write_bytes(b"cut")

    with pytest.raises(InputError, match="is damaged"):
        train(job)
    assert "Resuming" not in train(replace(job, overwrite=True))


def test_two_runs_cannot_share_a_folder(job):
    with claimed(job.out), pytest.raises(InputError, match="Another run is training"):
        train(job)


def test_a_diverging_run_saves_no_model(job):
    with pytest.raises(InputError, match="stopped being a number"):
        train(replace(job, recipe=replace(job.recipe, outer_learning_rate=1e30)))
    assert not (job.out / "model.safetensors").exists()


def test_the_full_recipe_follows_the_clock_and_reads_its_cache(job, data_folder, shrunk, tmp_path, monkeypatch):
    job = replace(job, files=find_files([data_folder]), recipe=shrunk(FULL), cache=tmp_path / "cache", steps=20)
    train(job)
    assert set(bertdemo.load(job.out).heads) == ALL_HEADS
    assert log(job)["stage_steps"] == {"pre-training": 14, "fine-tuning": 6}

    monkeypatch.delattr(Corpus, "build")
    assert "Learning a vocabulary" not in train(replace(job, steps=None, minutes=0.01, overwrite=True))
    *_, before_the_end, _ = log(job)["log"]
    assert before_the_end["seconds"] <= 0.6 <= log(job)["seconds"]


def test_paragraphs_are_runs_of_sentences_without_a_partner(job, data_folder, shrunk, tiny_folder):
    data = run.train(replace(job, files=find_files([data_folder]), recipe=shrunk(POLISH), base=str(tiny_folder)))

    def drawn(**shares):
        stage = Stage("pre-training", 1, 140, {"text": 1}, replace(POLISH.stages[0].style, **shares))
        return StageDataset(stage, data.train, seed=0, max_tokens=128).examples(0)

    paragraphs, sentences = drawn(paragraph_share=1), drawn(lone_share=1)
    assert not any("next_sentence" in example.targets or 1 in example.segments for example in paragraphs)
    assert fmean(len(each.ids) for each in paragraphs) > 1.3 * fmean(len(each.ids) for each in sentences)


@pytest.mark.parametrize("recipe", [POLISH, ORDER], ids=lambda recipe: recipe.name)
def test_true_pairs_are_ranked_against_their_swaps(job, data_folder, shrunk, tiny_folder, recipe):
    data = run.train(replace(job, files=find_files([data_folder]), recipe=shrunk(recipe), base=str(tiny_folder)))
    assert set(bertdemo.load(job.out).heads) == ALL_HEADS
    assert any("order" in entry["train"] for entry in log(job)["log"])

    unmasked = Stage("pre-training", 1, 140, {"text": 1}, replace(recipe.stages[0].style, masking=Masking(rate=0)))
    examples = StageDataset(unmasked, data.train, seed=0, max_tokens=128).examples(0)
    true = [example for example in examples if example.targets.get("next_sentence") == [(0, IS_NEXT)]]
    ranked = [example for example in examples if example.swap]
    assert all(example in true for example in ranked)
    assert len(ranked) > len(true) / 2
    for example in ranked:
        second = example.segments.index(1)
        assert example.swap.ids[1:] == example.ids[second:] + example.ids[1:second]
        assert example.swap in examples
        assert not example.swap.targets


def test_a_language_s_style_overrides_the_stage_s(job, data_folder, shrunk, tiny_folder):
    data = run.train(replace(job, files=find_files([data_folder]), recipe=shrunk(BALANCE), base=str(tiny_folder)))

    def is_masked(language):
        stage = Stage(
            "pre-training", 1, 40, {f"text/{language}/*": 1}, language_styles={"zh": Style(masking=Masking(rate=0))}
        )
        examples = StageDataset(stage, data.train, seed=0, max_tokens=128).examples(0)
        return any(example.targets.get("mask") for example in examples)

    assert is_masked("en")
    assert not is_masked("zh")


def test_a_stage_s_loss_weight_overrides_the_recipe_s(job):
    def trained(of_recipe, of_stage):
        stages = tuple(replace(stage, loss_weights=of_stage) for stage in job.recipe.stages)
        train(replace(job, recipe=replace(job.recipe, stages=stages, loss_weights=of_recipe), overwrite=True))
        return (job.out / "model.safetensors").read_bytes()

    light, heavy = {"next_sentence": 0.1}, {"next_sentence": 3.0}
    assert trained(light, heavy) == trained(heavy, {}) != trained(light, {})


def test_heads_whose_stage_never_came_are_not_saved(job, data_folder, shrunk):
    train(replace(job, files=find_files([data_folder]), recipe=shrunk(FULL), steps=2))

    assert set(bertdemo.load(job.out).heads) == {"mask", "next_sentence"}


def test_a_recipe_for_a_data_folder_refuses_loose_files(job, shrunk):
    with pytest.raises(InputError, match=r"full recipe has no place for notes\.txt"):
        train(replace(job, recipe=shrunk(FULL)))


def test_every_task_is_learned_from_random_weights(job, data_folder, shrunk):
    files = [file for file in find_files([data_folder]) if file.suffix == ".jsonl"]
    data = run.train(replace(job, files=files, recipe=shrunk(SMALL, learning_rate=3e-3), steps=300))

    bert = bertdemo.load(job.out)
    assert bert.answer("Who ate?", "It was late. Ben ate the soup.").text == "Ben"
    assert bert.answer("Who sang?", "It was late. Ben ate the soup.").text is None
    assert bert.sentiment("Tom said the tea was cold.").label == "negative"
    assert bert.inference("Tom ate the fish.", "Tom ate.").label == "entailment"
    assert [word.tag for word in bert.tag("Anna ate milk").words] == ["PROPN", "VERB", "NOUN"]
    rates = {head: fmean(found) for head, found in hits(bert.network, data.held_out).items()}
    assert rates == pytest.approx(dict.fromkeys(("answer", "sentiment", "inference", "tag"), 1), abs=0.1)


def test_fine_tuning_learns_own_labels_and_drops_the_other_heads(job, write, tiny_folder):
    rows = "".join(f"The {word} left.,{label}\n" for word, label in [("dog", "Animal"), ("boats", "Thing")] * 4)
    file = write("mine.csv", "text,label\n" + rows)
    recipe = replace(FINE_TUNE, learning_rate=3e-3, outer_learning_rate=3e-3)
    train(replace(job, files=[file], recipe=recipe, base=str(tiny_folder)))

    bert = bertdemo.load(job.out)
    assert [bert.sentiment(f"The {word} left.").label for word in ("dog", "boats")] == ["Animal", "Thing"]
    with pytest.raises(InputError, match="no masked word head"):
        bert.fill_mask("The [MASK] left.")


@pytest.mark.parametrize(("labels", "kept"), [(("Positive", "Negative"), True), (("spam", "ham"), False)])
def test_a_head_starts_from_the_old_one_only_if_its_labels_are_the_same(job, write, tiny, tiny_folder, labels, kept):
    file = write("mine.jsonl", [{"text": "The dog left.", "label": label} for label in labels])
    train(replace(job, files=[file, *job.files], recipe=FINE_TUNE, base=str(tiny_folder), steps=1))

    tuned = bertdemo.load(job.out).network
    assert set(tuned.heads) == {"mask", "next_sentence", "sentiment"}
    assert torch.allclose(tuned.heads["sentiment"].weight, tiny.network.heads["sentiment"].weight, atol=0.01) == kept
    assert torch.allclose(
        tuned.encoder.embeddings.token.weight, tiny.network.encoder.embeddings.token.weight, atol=0.01
    )
