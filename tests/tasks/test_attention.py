import numpy as np
import pytest

from bertdemo.tasks.attention_patterns import Habits, select


def test_a_repeated_word_has_its_own_row_and_each_row_sums_to_one(tiny):
    result = tiny.attention("the dog bit the dog")
    assert result.tokens == ["[CLS]", "the", "dog", "bit", "the", "dog", "[SEP]"]
    assert result.weights.shape == (2, 4, 7, 7)
    np.testing.assert_allclose(result.weights.sum(axis=-1), 1, atol=1e-5)
    assert not np.allclose(result.weights[:, :, 2], result.weights[:, :, 5])


def test_one_head_and_the_mean_agree_with_the_whole(tiny):
    result = tiny.attention("Owls hunt.", "They [mask].")
    np.testing.assert_allclose(result.head_weights(1, 2), result.weights[1, 2], atol=1e-6)
    np.testing.assert_allclose(result.head_weights(0, None), result.weights[0].mean(axis=0), atol=1e-6)


def test_a_blank_second_sentence_is_no_sentence(tiny):
    assert tiny.attention("Owls", " ").tokens == tiny.attention("Owls").tokens


def test_a_direction_keeps_one_sentence_as_rows_and_the_other_as_columns(tiny):
    result = tiny.attention("Owls hunt", "the dog bit")
    weights = result.weights[0, 0]
    forward, back = (select(result.encoding, way, hide_special=True) for way in ("A to B", "B to A"))
    assert (forward.labels(forward.rows), forward.labels(forward.columns)) == (["owls", "hunt"], ["the", "dog", "bit"])
    np.testing.assert_array_equal(forward.of(weights), weights[1:3, 4:7])
    np.testing.assert_array_equal(back.of(weights), weights[4:7, 1:3])


def test_a_merged_word_receives_the_sum_and_gives_the_mean(tiny):
    result = tiny.attention("the giraffe")
    selection, weights = select(result.encoding, merge=True), result.weights[1, 1]
    merged = selection.of(weights)
    assert selection.labels(selection.rows) == ["[CLS]", "the", "giraffe", "[SEP]"]
    assert merged[1, 2] == pytest.approx(weights[1, 2:-1].sum())
    assert merged[2, 1] == pytest.approx(weights[2:-1, 1].mean())
    np.testing.assert_allclose(merged.sum(axis=-1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("habit", "targets"),
    [
        ("previous token", [0, 0, 1, 2, 3, 4, 5]),
        ("next token", [1, 2, 3, 4, 5, 6, 6]),
        ("itself", range(7)),
        ("same word", [0, 4, 5, 3, 1, 2, 6]),
        ("[SEP]", [6] * 7),
        ("[CLS]", [0] * 7),
    ],
)
def test_a_head_is_named_by_where_it_looks(tiny, habit, targets):
    habits = Habits(tiny.attention("the dog bit the dog").encoding)
    assert habits.of(np.eye(7, dtype=np.float32)[list(targets)]) == (habit, 1)


def test_a_head_that_looks_everywhere_is_broad(tiny):
    habits = Habits(tiny.attention("the dog bit the dog").encoding)
    assert habits.of(np.full((7, 7), 1 / 7, dtype=np.float32)) == ("broad", pytest.approx(1))
