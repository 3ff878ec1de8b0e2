"""The bundled model gets each example right, unless the page marks it as wrong."""

import pytest

from bertdemo.tasks.experiments.mask import hide_context
from bertdemo.tasks.fill_mask import guess_masks, read_sentence
from bertdemo.tasks.word_meaning import word_meanings
from bertdemo.ui.examples import example_sets


def best_guess(bert, text, hide=""):
    return guess_masks(bert, text, hide=[int(start) for start in hide.split()]).masks[0].candidates[0].token


def guess_from_both_sides(bert, context, slot):
    encoding = bert.frame(read_sentence(bert, context))
    position = next(at for at, token in enumerate(encoding.tokens) if token.is_typed and token.start == int(slot))
    return hide_context(bert, encoding, position)["both"].candidates[0].token


def what_it_refers_to(bert, text, second):
    """Of the words after "the", the one that "it" looks at most, over all layers and heads."""
    result = bert.attention(text, second)
    row = result.weights.mean(axis=(0, 1))[result.tokens.index("it")]
    nouns = [at + 1 for at, token in enumerate(result.tokens) if token == "the"]
    return f"it → {result.tokens[max(nouns, key=row.__getitem__)]}"


def closest_to_the_first(bert, sentences, words):
    return f"1 ≈ {word_meanings(bert, sentences, words).cosines[-1, 0, 1:].argmax() + 2}"


ANSWERS = {
    "mask": best_guess,
    "context": guess_from_both_sides,
    "attention": what_it_refers_to,
    "meaning": closest_to_the_first,
    "next": lambda bert, first, second: bert.next_sentence(first, second).label,
    "answer": lambda bert, question, passage: bert.answer(question, passage).text or "[CLS]",
    "sentiment": lambda bert, review: bert.sentiment(review).label,
    "inference": lambda bert, premise, hypothesis: bert.inference(premise, hypothesis).label,
    "tag": lambda bert, sentence: [f"{word.text}/{word.tag}" for word in bert.tag(sentence).words],
}


@pytest.mark.parametrize(
    ("name", "example"), [(name, each) for name in ANSWERS for each in example_sets()[name] if each.expected]
)
def test_the_mark_is_true(bundled, name, example):
    answer = ANSWERS[name](bundled, **example.inputs)
    right = set(example.expected.split(", ")) <= set(answer) if name == "tag" else answer == example.expected
    assert right != example.wrong, answer


@pytest.mark.parametrize("name", ANSWERS)
def test_each_task_has_a_wrong_example_but_does_not_open_on_it(name):
    examples = example_sets()[name]
    assert any(example.wrong and example.expected for example in examples)
    assert not examples[0].wrong


@pytest.mark.parametrize("name", sorted(set(example_sets()) - {"inference"}))
def test_there_are_examples_in_each_language(name):
    assert {example.language for example in example_sets()[name]} == {"en", "zh", "vi"}
