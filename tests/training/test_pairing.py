from collections import Counter
from itertools import accumulate
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertdemo.training.corpus import Corpus
from bertdemo.training.pairing import Pairing, draw_pair, draw_passage

HARD = Pairing(swapped_share=0.25, same_document_share=0.25, repeated_share=0.25)
DOCUMENTS = st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=6), min_size=1, max_size=5).filter(
    lambda documents: any(len(document) > 1 for document in documents)
)


def counting_corpus(documents):
    """Documents given as sentence lengths. Each token's id is its place, which shows where a pair came from."""
    sentences = [0, *accumulate(length for document in documents for length in document)]
    return Corpus(np.arange(sentences[-1]), np.array(sentences), np.array([0, *accumulate(map(len, documents))]))


def document_at(corpus, token):
    return corpus.document_of(corpus.sentences.searchsorted(token, side="right") - 1)


@given(DOCUMENTS, st.integers(2, 70), st.sampled_from([Pairing(), HARD]), st.integers(0, 1000))
def test_a_pair_fits_and_its_label_is_true(documents, room, pairing, seed):
    corpus, random = counting_corpus(documents), Random(seed)
    for _ in range(10):
        pair = draw_pair(corpus, room, pairing, random)

        assert pair.first and pair.second and len(pair.first) + len(pair.second) <= room
        homes = [{document_at(corpus, token) for token in side} for side in (pair.first, pair.second)]
        assert len(homes[0]) == len(homes[1]) == 1
        assert (homes[0] != homes[1]) == (pair.relation == "other document")
        follows = homes[0] == homes[1] and pair.second[0] == pair.first[-1] + 1
        assert follows == (pair.relation == "next")


@given(DOCUMENTS, st.integers(1, 70), st.integers(0, 1000))
def test_a_passage_fits_and_stays_in_one_document(documents, room, seed):
    corpus = counting_corpus(documents)
    passage = draw_passage(corpus, room, 0.5, Random(seed))

    assert 0 < len(passage) <= room
    assert passage[0] in corpus.sentences
    assert document_at(corpus, passage[0]) == document_at(corpus, passage[-1])


@pytest.mark.parametrize(
    ("documents", "false_kinds"),
    [
        ([[5] * 8] * 4, {"other document"}),
        ([[5] * 300], {"same document"}),
        ([[5, 5]], {"swapped"}),
    ],
    ids=["many documents", "one document", "two sentences"],
)
def test_half_of_the_pairs_are_false(documents, false_kinds):
    corpus, random = counting_corpus(documents), Random(0)
    relations = Counter(draw_pair(corpus, 40, Pairing(), random).relation for _ in range(2000))

    assert relations.pop("next") / 2000 == pytest.approx(0.5, abs=0.03)
    assert set(relations) == false_kinds


def test_swapped_and_repeated_pairs_are_shown_as_false():
    corpus, random = counting_corpus([[3, 3], [3, 3]]), Random(0)
    pairs = {pair.relation: pair for pair in (draw_pair(corpus, 20, HARD, random) for _ in range(100))}

    assert pairs["swapped"].first[0] == pairs["swapped"].second[-1] + 1
    assert pairs["repeated"].first == pairs["repeated"].second


@pytest.mark.parametrize(("room", "one_sentence_share", "plain"), [(20, 1, True), (11, 1, False), (40, 0, False)])
def test_only_two_whole_sentences_make_a_plain_pair(room, one_sentence_share, plain):
    pair = draw_pair(counting_corpus([[6] * 9, [6] * 9]), room, Pairing(one_sentence_share), Random(0))

    assert pair.plain == plain


def test_a_copy_of_the_true_successor_is_never_a_false_one():
    corpus = Corpus(np.array([7, 8] * 3), np.arange(7), np.array([0, 2, 4, 6]))
    random = Random(0)
    for pair in (draw_pair(corpus, 10, Pairing(one_sentence_share=1), random) for _ in range(200)):
        assert (pair.first + pair.second == [7, 8]) == (pair.relation == "next")


@pytest.mark.parametrize(("lengths", "kept"), [([50, 4], (16, 4)), ([4, 50], (4, 16)), ([50, 50], (10, 10))])
def test_the_longer_side_is_trimmed_first(lengths, kept):
    corpus, random = counting_corpus([lengths]), Random(0)
    pairs = (draw_pair(corpus, 20, Pairing(), random) for _ in range(20))

    assert {(len(pair.first), len(pair.second)) for pair in pairs if pair.relation == "next"} == {kept}
