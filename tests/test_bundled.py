"""The shipped weights, on sentences of our own. An untrained or broken checkpoint fails here."""

import json
from statistics import fmean

from bertdemo.model.checkpoint import WEIGHTS
from bertdemo.paths import BUNDLED_MODEL, METRICS


def test_it_is_small_and_has_all_six_heads(bundled):
    assert set(bundled.heads) == {"mask", "next_sentence", "answer", "sentiment", "tag", "inference"}
    assert bundled.parameter_count <= 26_000_000
    assert (BUNDLED_MODEL / WEIGHTS).stat().st_size <= 50 << 20


def test_masks(bundled):
    words = {
        "Oslo is the [MASK] of Norway.": "capital",
        "My uncle wanted [MASK] buy a boat.": "to",
        "She was [MASK] in a small village in 1950.": "born",
        "这个问[MASK]很难回答。": "题",
        "他是我哥哥的朋[MASK]。": "友",
        "Đây là một trong [MASK] con sông dài nhất.": "những",
    }
    for text, word in words.items():
        assert word in [candidate.token for candidate in bundled.fill_mask(text).masks[0].candidates], text


def test_next_sentence(bundled):
    pairs = [
        ("Omar bought a new bicycle.", "He rode the bicycle to work."),
        ("The volcano erupted in 1902.", "The eruption destroyed the town."),
        ("黄河发源于青海省。", "黄河最后流入渤海。"),
        ("Hổ sống trong rừng ở châu Á.", "Hổ săn mồi vào ban đêm."),
    ]
    leads = [
        bundled.next_sentence(first, second).probability - bundled.next_sentence(first, stranger).probability
        for (first, second), (_, stranger) in zip(pairs, pairs[1:] + pairs[:1], strict=True)
    ]
    assert min(leads) > 0.1
    assert fmean(leads) > 0.25


def test_answers(bundled):
    assert "Leeds" in bundled.answer("Where does Omar work?", "Omar is a nurse. He works in Leeds.").text
    assert "1902" in bundled.answer("火山是哪一年喷发的？", "这座火山在1902年喷发，摧毁了小镇。").text
    assert "Đà Nẵng" in bundled.answer("Minh làm việc ở đâu?", "Minh làm việc ở Đà Nẵng.").text
    assert (
        "vase"
        in bundled.answer("Where is the key?", "It rained all day in the town. " * 60 + "The key is in the vase.").text
    )


def test_most_unrelated_questions_get_no_answer(bundled):
    questions = ["Who wrote the opera?", "When did the war end?", "How tall is the tower?", "What do pandas eat?"]
    answers = [bundled.answer(question, "Omar is a nurse. He works in Leeds.").text for question in questions]
    assert answers.count(None) >= 3


def test_sentiment(bundled):
    for good, bad in [
        ("A wonderful, moving story.", "A dull and stupid story."),
        ("很好用，我很满意。", "太差了，再也不买了。"),
        ("Sản phẩm rất đẹp, tôi thích lắm.", "Sản phẩm rất tệ, tôi thất vọng."),
    ]:
        assert [bundled.sentiment(text).label for text in (good, bad)] == ["positive", "negative"]


def test_inference(bundled):
    premise = "Two boys are playing football in a muddy field."
    assert bundled.inference(premise, "Two boys are playing in a field.").label == "entailment"
    assert bundled.inference(premise, "Nobody is playing in the field.").label == "contradiction"


def test_tags(bundled):
    expected = {
        "Her brother quickly painted the door.": "PRON NOUN ADV VERB DET NOUN PUNCT",
        "他们喜欢音乐。": "PRON VERB NOUN PUNCT",
        "Tôi mua sách.": "PRON VERB NOUN PUNCT",
    }
    for text, tags in expected.items():
        assert [word.tag for word in bundled.tag(text).words] == tags.split()


def test_the_model_card_quotes_the_stored_scores():
    card = (BUNDLED_MODEL / "README.md").read_text(encoding="utf-8")
    scores = json.loads((BUNDLED_MODEL / METRICS).read_bytes())["scores"]
    for name in ("mask_en", "next_sentence", "squad1_f1", "sentiment_zh", "mnli", "tag_vi"):
        assert f"{100 * scores[name]['value']:.1f}" in card, name
