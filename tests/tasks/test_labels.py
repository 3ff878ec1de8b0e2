import pytest
import torch

from bertdemo.model.checkpoint import open_model
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.tag import group_words


def saying(tiny_folder, head, scores):
    model = Bert(*open_model(tiny_folder))
    model.network.heads[head].weight.zero_()
    model.network.heads[head].bias.copy_(torch.tensor(scores))
    return model


@pytest.mark.parametrize(("scores", "label", "probability"), [([2, 0], "IsNext", 0.8808), ([0, 2], "NotNext", 0.1192)])
def test_label_zero_means_is_next_as_in_googles_weights(tiny_folder, scores, label, probability):
    verdict = saying(tiny_folder, "next_sentence", scores).next_sentence("Owls hunt.", "They eat.")
    assert (verdict.label, verdict.probability) == (label, pytest.approx(probability, abs=1e-4))


def test_a_typed_separator_does_not_move_the_segments(tiny):
    verdict = tiny.next_sentence("Owls [SEP] hunt", "dog")
    assert verdict.encoding.texts.count("[SEP]") == 2
    assert verdict.encoding.segments[-3:] == [0, 1, 1]
    assert "ordinary text" in verdict.notices[0]


def test_labels_are_named(tiny_folder):
    mood = saying(tiny_folder, "sentiment", [0, 2]).sentiment("Good.")
    assert (mood.label, mood.probabilities) == (
        "positive",
        pytest.approx({"negative": 0.1192, "positive": 0.8808}, abs=1e-4),
    )
    assert saying(tiny_folder, "inference", [0, 0, 1]).inference("Owls hunt.", "No.").label == "contradiction"


@pytest.mark.parametrize(
    ("text", "labels", "words"),
    [
        ("潮水退了", "B-NOUN I-NOUN B-VERB B-VERB", "潮水/NOUN 退/VERB 了/VERB"),
        ("Hôm nay tôi", "B-NOUN I-NOUN I-PRON", "Hôm nay/NOUN tôi/PRON"),
        ("Paris… Mira", "I-LOC O O O B-PER", "Paris/LOC …/O Mira/PER"),
        ("dogs", "B-NOUN B-VERB", "dogs/NOUN"),
    ],
)
def test_tokens_are_grouped_into_words_as_typed(tiny, text, labels, words):
    tokens = tiny.tokenizer.split(text)
    found = group_words(text, tokens, labels.split(), [1.0] * len(tokens))
    assert " ".join(f"{word.text}/{word.tag}" for word in found) == words


def test_a_long_text_is_tagged_to_its_end(tiny_folder):
    result = saying(tiny_folder, "tag", [1, 0, 0, 0, 0, 0]).tag("Owls hunt " * 400)
    assert [(word.text, word.tag) for word in result.words] == [("Owls", "NOUN"), ("hunt", "NOUN")] * 400
    assert "overlapping windows" in result.notices[0]
