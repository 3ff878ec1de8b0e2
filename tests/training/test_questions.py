from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from bertdemo.training.questions import Variations, varied
from bertdemo.training.records import Question


def question(asked, context, answer):
    start = context.index(answer)
    return Question(asked, context, [answer], (start, start + len(answer)))


FRANCE = question("What is the capital of France?", "It is old. Paris is the capital of France. It is large.", "Paris")
PERU = question("Who ruled Peru in 1500?", "Long ago the Inca ruled there.", "the Inca")


def vary(record, other, seed=0, **shares):
    return varied(record, [other], Variations(**shares), Random(seed))


def test_an_unrelated_passage_has_no_answer():
    assert vary(FRANCE, PERU, unrelated=1) == Question(FRANCE.question, PERU.context, [], None)
    assert vary(FRANCE, FRANCE, unrelated=1) == FRANCE


def test_a_name_gives_way_to_a_name_that_the_passage_lacks():
    assert vary(FRANCE, PERU, renamed=1) == Question("What is the capital of Peru?", FRANCE.context, [], None)


def test_a_name_outside_the_sentence_of_the_answer_stays():
    assert vary(PERU, FRANCE, renamed=1) == PERU


def test_a_passage_loses_its_answer_only_if_the_rest_does_not_repeat_it():
    removed = vary(FRANCE, PERU, answer_removed=1)
    assert (removed.context.split(), removed.span) == (["It", "is", "old.", "It", "is", "large."], None)
    repeated = question(FRANCE.question, "Paris is the capital of France. I love Paris.", "Paris")
    assert vary(repeated, PERU, answer_removed=1) == repeated
    assert vary(PERU, FRANCE, answer_removed=1) == PERU


@settings(derandomize=True, max_examples=20)
@given(st.integers())
def test_the_answer_keeps_its_place_in_a_padded_passage(seed):
    padded = vary(FRANCE, PERU, seed, padded=1)
    assert padded.context.count(PERU.context) == 2
    assert padded.context[slice(*padded.span)] == "Paris"
