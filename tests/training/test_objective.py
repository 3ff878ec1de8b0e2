import copy
from dataclasses import replace

import pytest
import torch
from torch.nn import functional as F

from bertdemo.model.config import IS_NEXT
from bertdemo.training.batches import IGNORED, collate, pack
from bertdemo.training.examples import Example
from bertdemo.training.objective import Objective, focused_loss

EXAMPLES = [
    Example(list(range(10, 22)), [0] * 6 + [1] * 6, {"mask": [(1, 30), (4, 31), (8, 32)], "next_sentence": [(0, 1)]}),
    Example([22, 23, 24, 25], [0] * 4, {"mask": [(2, 33)]}),
    Example([26, 27, 28, 29, 30], [0, 0, 1, 1, 1], answer=(2, 3)),
    Example([31, 32, 33], [0] * 3, {"sentiment": [(0, 0)], "tag": [(1, 2)]}),
]


def losses(network, rows):
    return {head: loss.item() for head, loss in Objective(network)(collate(rows, pad_id=0)).items()}


def test_padding_among_the_masked_positions_is_ignored_by_the_loss(tiny):
    three_masks, one_mask = EXAMPLES[:2]
    positions, labels = collate([[three_masks], [one_mask]], pad_id=0).targets["mask"]
    assert (positions[1].tolist(), labels[1].tolist()) == ([2, 0, 0], [33, IGNORED, IGNORED])

    apart = [losses(tiny.network, [[example]])["mask"] for example in (three_masks, one_mask)]
    together = losses(tiny.network, [[three_masks], [one_mask]])["mask"]
    assert together == pytest.approx((3 * apart[0] + apart[1]) / 4, rel=1e-5)


def test_examples_that_share_a_row_do_not_see_each_other(tiny):
    rows = pack(EXAMPLES)

    assert [sum(len(example.ids) for example in row) for row in rows] == [12, 12]
    assert losses(tiny.network, rows) == pytest.approx(losses(tiny.network, [[each] for each in EXAMPLES]), rel=1e-5)


def test_an_answer_is_scored_against_its_own_passage_and_cls_alone(tiny):
    scores, _ = Objective(tiny.network).predict(collate([[EXAMPLES[1], EXAMPLES[2]]], pad_id=0))["answer"]

    assert scores[0, :, 0].isfinite().nonzero().flatten().tolist() == [4, 6, 7, 8]


@pytest.mark.parametrize("packed", [True, False])
def test_the_order_loss_falls_as_a_true_pair_gains_on_its_swap(tiny, packed):
    def pair(*ids, swap=None):
        return Example(list(ids), [0, 0, 0, 1, 1], swap=swap)

    swaps = [pair(2, 21, 3, 20, 3), pair(2, 31, 3, 30, 3)]
    true = [pair(2, 20, 3, 21, 3, swap=swaps[0]), pair(2, 30, 3, 31, 3, swap=swaps[1])]
    examples = [*swaps, EXAMPLES[0], *true]
    batch = collate(pack(examples) if packed else [[example] for example in examples], pad_id=0)
    leads, labels = Objective(tiny.network).predict(batch)["order"]

    def odds(example):
        vector = tiny.network.encoder(torch.tensor([example.ids]), torch.tensor([example.segments]))[0, 0]
        return tiny.probabilities("next_sentence", vector)[IS_NEXT].logit()

    assert labels.tolist() == [0, 0]
    expected = torch.tensor([[odds(example), odds(example.swap)] for example in true])
    torch.testing.assert_close(4 * leads, expected, atol=1e-4, rtol=0)


def test_a_focused_loss_learns_less_from_a_word_out_of_reach():
    scores = torch.tensor([[0.0, 0.0, -9.0]] * 2, requires_grad=True)
    labels = torch.tensor([0, 2])
    loss = focused_loss(scores, labels, focus=0.3)
    loss.backward()

    torch.testing.assert_close(loss, F.cross_entropy(scores, labels))
    assert scores.grad[0, 0] < 10 * scores.grad[1, 2] < 0


@pytest.mark.parametrize("focus", [0.1, 0.3, 0.6])
def test_a_focused_loss_is_at_rest_on_the_true_probabilities(focus):
    labels = torch.tensor([0] * 6 + [1] * 3 + [2])
    scores = torch.tensor([0.6, 0.3, 0.1]).log().requires_grad_()
    focused_loss(scores.expand(10, 3), labels, focus).backward()

    torch.testing.assert_close(scores.grad, torch.zeros(3))


def test_standardising_cls_folds_into_the_pooler(tiny):
    examples = [replace(EXAMPLES[3], ids=[2, token, 3]) for token in range(10, 74)]
    batch = collate([[example] for example in examples], pad_id=0)
    objective = Objective(copy.deepcopy(tiny.network), standardise_cls=True).train()
    in_training, _ = objective.predict(batch)["sentiment"]

    objective.calibrate([batch])
    as_saved, _ = Objective(objective.finished()).predict(batch)["sentiment"]
    torch.testing.assert_close(as_saved, in_training, atol=1e-4, rtol=0)
