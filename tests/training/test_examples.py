from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertdemo.training.examples import classified_example, question_example, tagged_example, text_example
from bertdemo.training.masking import Masking
from bertdemo.training.pairing import Pair
from bertdemo.training.records import Question, Tagged


@pytest.mark.parametrize(
    ("relation", "label"), [("next", 0), ("other document", 1), ("swapped", 1), ("repeated", 1), ("same document", 1)]
)
def test_a_pair_is_framed_with_segments_and_googles_label(tokenizer, relation, label):
    example = text_example(Pair([10, 11], [12], relation), tokenizer, Masking(rate=0), Random(0))

    assert example.ids == [tokenizer.cls.id, 10, 11, tokenizer.sep.id, 12, tokenizer.sep.id]
    assert example.segments == [0, 0, 0, 0, 1, 1]
    assert example.targets == {"next_sentence": [(0, label)]}


def test_a_special_token_in_the_data_is_ordinary_text(tokenizer):
    example = classified_example(["the [SEP] dog", "a [CLS] cat"], "inference", 2, tokenizer, 64)

    assert (example.ids.count(tokenizer.cls.id), example.ids.count(tokenizer.sep.id)) == (1, 2)
    assert example.targets == {"inference": [(0, 2)]}


def test_a_word_of_several_tokens_is_tagged_b_then_i(tokenizer):
    labels = ["B-NOUN", "I-NOUN", "B-VERB", "I-VERB"]
    record = Tagged("小猫睡觉鱼", [(0, 2), (2, 4), (4, 5)], ["NOUN", "VERB", "NOUN"])

    assert tagged_example(record, labels, tokenizer, 64).targets == {"tag": [(1, 0), (2, 1), (3, 2), (4, 3), (5, 0)]}


@given(st.integers(0, 30), st.integers(0, 30), st.integers(20, 90), st.sampled_from([None, 1, 3]), st.integers(0, 99))
def test_the_answer_stays_in_view_however_the_passage_is_cut(tokenizer, before, after, room, sentences, seed):
    context = "The dog ran. " * before + "The key is in the small house. " + "The cat sat. " * after
    start = context.index("small house")
    record = Question("Where is the key?", context, ["small house"], (start, start + len("small house")))
    example = question_example(record, tokenizer, room, sentences, Random(seed))

    first, last = example.answer
    assert len(example.ids) <= room
    assert example.ids[first : last + 1] == tokenizer.ids(["small house"])[0]
    assert example.segments[first] == 1


def test_no_answer_points_at_cls(tokenizer):
    assert question_example(Question("Who?", "The dog ran.", [], None), tokenizer, 64, None, Random(0)).answer == (0, 0)
