from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertdemo.training.masking import Masking, mask_tokens


@given(
    ids=st.lists(st.integers(0, 40), max_size=80),
    rate=st.floats(0, 1),
    max_masks=st.integers(0, 30),
    seed=st.integers(0, 1000),
)
def test_only_chosen_words_change_and_each_as_its_fate_says(tokenizer, ids, rate, max_masks, seed):
    original = list(ids)
    masked = mask_tokens(ids, tokenizer, Masking(rate=rate, max_masks=max_masks), Random(seed))

    assert ids == original
    assert masked.positions == sorted(set(masked.positions))
    assert masked.labels == [ids[at] for at in masked.positions]
    assert not set(masked.labels) & set(tokenizer.special_ids)
    words = sum(token not in tokenizer.special_ids for token in ids)
    assert abs(len(masked.positions) - min(words * rate, max_masks)) <= 1
    assert len(masked.positions) <= max_masks
    fates = dict(zip(masked.positions, masked.fates, strict=True))
    for at, (true, shown) in enumerate(zip(ids, masked.ids, strict=True)):
        if fates.get(at) == "random":
            assert tokenizer.is_word(shown)
        else:
            assert shown == (tokenizer.mask.id if fates.get(at) == "masked" else true)


@pytest.mark.parametrize("length", [4, 60])
def test_counts_converge_on_berts_shares_even_for_short_sentences(tokenizer, length):
    random, ids = Random(0), list(range(10, 10 + length))
    fates = Counter(
        fate for _ in range(60_000 // length) for fate in mask_tokens(ids, tokenizer, Masking(), random).fates
    )

    assert fates.total() / 60_000 == pytest.approx(0.15, abs=0.005)
    shares = [fates[fate] / fates.total() for fate in ("masked", "random", "kept")]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.015)


def test_the_cap_is_reported_when_it_binds(tokenizer):
    long, short = (mask_tokens([10] * length, tokenizer, Masking(), Random(0)) for length in (200, 100))

    assert (len(long.positions), long.capped) == (20, True)
    assert (len(short.positions), short.capped) == (15, False)


def test_masks_are_drawn_afresh_and_follow_the_seed(tokenizer):
    def two_draws():
        random = Random(1)
        return [mask_tokens(range(10, 110), tokenizer, Masking(), random) for _ in range(2)]

    first, second = two_draws()
    assert first.positions != second.positions
    assert two_draws() == [first, second]
