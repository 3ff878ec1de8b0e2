"""The weights that a run starts from: random, another model's, or cut down from a published one."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from bertdemo.model.config import Config, HeadName
from bertdemo.model.heads import CLS_HEADS, Network
from bertdemo.training.batches import collate, pack
from bertdemo.training.cutting import cut_down
from bertdemo.training.data import Data
from bertdemo.training.dataset import StageDataset
from bertdemo.training.donor import open_donor
from bertdemo.training.objective import Objective
from bertdemo.training.recipes import Recipe

_CUTTING_STEPS = 8  # of each stage: about 40,000 tokens


def new_objective(recipe: Recipe, data: Data, seed: int, base: Network | None = None) -> Objective:
    """A network with just the heads that the data trains. Those that `base` lacks start at random."""
    config = base.config if base else Config(recipe.shape, data.train[0].tokenizer.size)
    kept = _kept_heads(config, data)
    heads = dict(data.heads)
    for name in kept:
        old, new = config.heads[name], heads[name]
        heads[name] = replace(new, languages=tuple(sorted({*old.languages, *new.languages})))
    if "answer" in heads:
        heads["answer"] = replace(heads["answer"], window=recipe.answer_window)
    network = Network(replace(config, heads=heads))
    network.randomise(torch.Generator().manual_seed(seed))
    keeps_pooler = base is not None and hasattr(base, "pooler") and any(name in heads for name in CLS_HEADS)
    if base:
        parts = ("encoder.", *(f"heads.{name}." for name in kept), *["pooler."] * keeps_pooler)
        network.load_state_dict(
            {name: value for name, value in base.state_dict().items() if name.startswith(parts)}, strict=False
        )
    return Objective(network, recipe.standardise_cls and not keeps_pooler, recipe.word_focus)


def cut_from_donor(network: Network, recipe: Recipe, data: Data, texts: Sequence[str], seed: int) -> None:
    assert recipe.donors
    tokenizer = data.train[0].tokenizer
    datasets = [
        StageDataset(replace(stage, long_share=0), data.train, seed, recipe.shape.max_tokens) for stage in recipe.stages
    ]
    examples = [example for dataset in datasets for step in range(_CUTTING_STEPS) for example in dataset.examples(step)]
    donor = open_donor(recipe.donors, tokenizer, texts[::10])
    cut_down(donor, network.eval(), collate(pack(examples), tokenizer.pad.id), torch.Generator().manual_seed(seed))


def _kept_heads(base: Config, data: Data) -> list[HeadName]:
    return [name for name, head in data.heads.items() if name in base.heads and base.heads[name].labels == head.labels]
