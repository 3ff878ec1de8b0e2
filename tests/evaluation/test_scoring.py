from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from bertdemo.evaluation import pairs
from bertdemo.evaluation.answers import unrelated, with_one_sentence
from bertdemo.evaluation.held_out import HeldOut
from bertdemo.evaluation.labels import tag_hits
from bertdemo.evaluation.masked_words import compare, mask_scores, passage_text
from bertdemo.evaluation.squad import f1
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.tag import Word
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import learn_vocabulary
from bertdemo.training.records import Question, Tagged


class Echo(Bert):
    """Guesses the token that it is shown, and "dog" for a mask."""

    def encode(self, encoding, read_at):
        dog = self.tokenizer.ids(["dog"])[0][0]
        return torch.tensor([dog if encoding.tokens[at].is_mask else encoding.ids[at] for at in read_at])

    def scores(self, head, vectors):
        return torch.eye(self.network.config.vocab_size)[vectors]


@pytest.mark.parametrize(
    ("answer", "accepted", "language", "expected"),
    [
        ("The Vase!", ["a vase"], "en", 1),
        ("in the blue vase", ["jar", "vase"], "en", 0.5),
        ("dog dog", ["dog"], "en", 2 / 3),
        (None, [], "en", 1),
        (None, ["vase"], "en", 0),
        ("vase", [], "en", 0),
        ("小林买。", ["小林"], "zh", 0.8),
        ("1998年", ["1998"], "zh", 2 / 3),
        ("Hội An", ["An"], "vi", 2 / 3),
    ],
)
def test_f1_is_squads(answer, accepted, language, expected):
    assert f1(answer, accepted, language) == pytest.approx(expected)


def test_passages_come_from_each_dev_source_in_turn(data):
    starts = [passage[0] for passage in HeldOut(data).passages("en", 6)]
    assert ["today" in start for start in starts] == [False, True, False, True, True, True]
    assert [passage[0] for passage in HeldOut(data).passages("en", 3)] == starts[:3]


def test_a_triple_is_a_sentence_its_successor_and_one_from_another_document(data):
    triples = HeldOut(data).triples("en", 100)
    assert len(set(triples)) == 24
    for first, successor, stranger in ([sentence.split() for sentence in triple] for triple in triples):
        assert first[1] == successor[1] != stranger[1]
        assert int(successor[4]) == int(first[4]) + 1


def test_one_document_gives_no_triples(data):
    (data / "text/zh/dev/stories.txt").write_text("潮水退了。我们去公园。今天天气很好。", encoding="utf-8")
    assert HeldOut(data).triples("zh", 5) == []


def test_a_passage_is_whole_sentences_within_128_tokens(tiny):
    assert passage_text(tiny, ["Owls hunt at night."] * 40) == " ".join(["Owls hunt at night."] * 25)
    assert passage_text(tiny, ["very " * 200, "Owls hunt."]).split() == ["very"] * 126


def test_the_headline_hides_every_chosen_token_and_berts_procedure_shows_a_tenth(tiny, data):
    (data / "text/zh/dev/stories.txt").write_text("潮水退了。" * 300, encoding="utf-8")
    scores = dict(mask_scores(Echo(tiny.network, tiny.tokenizer), HeldOut(data), 400, {}))
    assert scores["mask_zh"].value == 0
    assert scores["mask_zh_bert_style"].value == pytest.approx(0.1, abs=0.03)
    assert (
        scores["mask_zh"].samples == scores["mask_zh_bert_style"].samples == pytest.approx(100 * 120 * 0.15, rel=0.05)
    )


def test_models_are_compared_on_words_that_are_one_token_for_both(tiny):
    other = Tokenizer(learn_vocabulary(["dog giraffe night", "dog giraffe night", "owls"], 100))
    text = "dog giraffe owls night"
    spans = {(0, 3), (4, 11), (12, 16), (17, 22)}
    found = compare(Echo(tiny.network, tiny.tokenizer), Echo(tiny.network, other, "other"), [(text, spans)])
    assert (found.model, found.samples, found.value, found.ours) == ("other", 2, 0.5, 0.5)


def test_a_judge_of_topic_alone_gets_every_verdict_and_no_order(tiny, data, monkeypatch):
    def same_animal(model, first, second):
        follows = model is tiny and first.split()[1:2] == second.split()[1:2]
        return SimpleNamespace(follows=follows, probability=float(follows))

    monkeypatch.setattr(pairs, "next_sentence", same_animal)
    scores = dict(pairs.pair_scores(tiny, HeldOut(data), 40, {"en": replace(tiny, name="never")}))
    assert (scores["next_sentence_en"].value, scores["next_sentence_en"].samples, scores["order"].value) == (1, 20, 0)
    assert vars(scores["next_sentence"].reference) == {"model": "never", "value": 0.5, "ours": 1, "samples": 20}


def test_unrelated_questions_get_another_passage_and_no_answer():
    questions = [Question(f"Question {number}?", f"Passage {number // 2}", ["Passage"], (0, 7)) for number in range(4)]
    assert [(each.context, each.answers) for each in unrelated(questions)][::2] == [
        ("Passage 1", []),
        ("Passage 0", []),
    ]
    assert unrelated(questions[:2]) == []


def test_a_short_passage_is_the_sentence_with_the_answer():
    short = with_one_sentence(Question("Where?", "Owls hunt. It is in the vase. We walk.", ["vase"], (24, 28)))
    assert (short.context, short.context[slice(*short.span)]) == ("It is in the vase. ", "vase")


def test_a_true_word_takes_the_tag_that_covers_most_of_it():
    truth = Tagged("don't go", [(0, 2), (2, 5), (6, 8)], ["AUX", "PART", "VERB"])
    words = [Word("don", "AUX", 0, 3, 1), Word("'t", "PART", 3, 5, 1), Word("go", "NOUN", 6, 8, 1)]
    assert tag_hits(words, truth) == [True, True, False]
