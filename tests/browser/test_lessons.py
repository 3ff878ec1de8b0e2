"""Each lesson hides its outcome until a guess, and then shows the model's own values."""

import numpy as np
import pytest

from bertdemo.tasks.experiments import cls, mask, sep
from bertdemo.tasks.experiments import input as way_in
from bertdemo.tasks.next_sentence import read_pair
from bertdemo.tasks.word_meaning import word_meanings
from bertdemo.ui.lessons.input import read_text

ROUNDING = 1e-3
TEXT = "We drink tea in the morning."
PAIR = {"first": "Mina lost her key.", "second": "She looked under the bed."}


def guess(student, option):
    assert student.texts(".veiled") == ["Guess first, then see."]
    student.view.locator(".question").get_by_role("button", name=option, exact=True).click()
    return student.wait().texts(".outcome")[0]


def captions(student, card):
    tokens = student.view.locator(".card", has_text=card).locator(".token[data-caption]")
    return [
        float(text[:-1]) / 100
        for text in tokens.evaluate_all("(all) => all.map((token) => token.dataset.caption)")
        if text
    ]


def test_the_input(visit, bundled):
    student = visit("special").fill(input=TEXT, partner="")
    assert guess(student, "token").startswith("Not this time. On this input: position.")
    token, segment, position, total = (np.array(student.plotted("embeddings", "z", trace)) for trace in range(4))
    np.testing.assert_allclose(token + segment + position, total, atol=1e-6)
    assert token.shape[0] == len(read_text(bundled, TEXT))

    student.click("Next:").fill(spelled="潮水退了")
    assert guess(student, "whole words").startswith("You guessed right.")
    cells = student.texts(".vocabularies td")
    assert (cells[1::3], cells[2::3]) == (["4", "4", "1"], ["0", "0", "1"])

    student.click("Next:").fill(strange="A 🦉.", stranger="A 🦈.")
    assert guess(student, "no").endswith("is 1.000.")
    assert "On this input: yes." in student.fill(stranger="A dog.").texts(".outcome")[0]

    student.click("Next:").fill(plain=TEXT)
    assert guess(student, "yes").startswith("You guessed right.")
    assert set(captions(student, "With the attention mask")) == {0}
    moved = way_in.pad(bundled, read_text(bundled, TEXT)).without_mask
    assert captions(student, "Without the attention mask") == pytest.approx(moved, abs=0.006)
    assert student.texts(".evidence td")[0] == "0.0%"


def test_mask(visit, bundled):
    student = visit("special", step="context").fill(context=TEXT).click_token("tea")
    guess(student, "the left")
    encoding = read_text(bundled, TEXT)
    guesses = mask.hide_context(bundled, encoding, 3).values()
    assert student.shares()[::3] == pytest.approx([each.candidates[0].probability for each in guesses], abs=ROUNDING)
    assert student.texts(".token[data-unseen]") == ["in", "the", "morning", ".", "we", "drink"]

    guess(student.click("Next:"), "yes")
    checks = [check.guess for check in mask.fill_slot(bundled, encoding, 3).values()]
    assert student.texts(".token.read") == [each.encoding.texts[3] for each in checks]
    assert student.shares()[::3] == pytest.approx([each.candidates[0].probability for each in checks], abs=ROUNDING)


def test_sep(visit, bundled):
    student = visit("special", step="separator").fill(**PAIR)
    guess(student, "[SEP] moved")
    student.click_token("under")
    pair = bundled.frame(*read_pair(bundled, *PAIR.values()))
    verdicts = sep.tamper(bundled, pair, pair.texts.index("under") - 1).values()
    intact, _, *changed = student.shares()
    assert [intact, *changed] == pytest.approx([verdict.probability for verdict in verdicts], abs=ROUNDING)
    assert "looked[SEP]under" in student.texts(".tokens")[2]


def test_cls(visit, bundled):
    student = visit("special", step="summary").fill(one=TEXT, other="It rains.")
    assert guess(student, "only after some layers").startswith("You guessed right.")
    cosines = cls.similarity_by_layer(bundled, read_text(bundled, TEXT), read_text(bundled, "It rains."))
    assert student.plotted("summary", "y") == pytest.approx(cosines, abs=1e-5)

    guess(student.click("Next:").fill(**PAIR), "no")
    shares = cls.verdict_by_position(bundled, bundled.frame(*read_pair(bundled, *PAIR.values())))
    assert captions(student, "Read at each position") == pytest.approx(shares, abs=0.006)

    assert guess(student.click("Next:").fill(plain=TEXT), "no").startswith("You guessed right.")
    assert set(captions(student, "With one position id")) == {0}
    assert captions(student, "With positions")[0] > 0


def test_word_meaning(visit, bundled):
    texts = {"sentences": "潮水退了。\n潮水落了。\n他把书退了。", "words": "退，落"}
    meanings = word_meanings(bundled, *texts.values())
    student = visit("meaning").fill(**texts)
    for layer in (0, 4):
        shown = list(map(float, student.fill(layer=layer).texts(".cosines td")))
        assert shown == pytest.approx(meanings.cosines[layer].flatten().tolist(), abs=0.006)
        assert student.plotted("map", "x") == pytest.approx(meanings.flat_maps[layer, :, 0].tolist(), abs=1e-3)
    assert student.fill(layer=0).texts(".neighbours td")[0].startswith("退")


def test_more_tasks_and_the_way_to_attention(visit, bundled):
    student = visit("tasks").fill(review="I love it.")
    assert student.shares() == pytest.approx(list(bundled.sentiment("I love it.").probabilities.values()), abs=ROUNDING)
    assert "1,026 parameters" in student.texts(".head.current")[0]

    text = "Học sinh đang đọc sách. 我们喜欢北京。"
    student.click("Part of speech").fill(sentence=text)
    words = student.view.locator(".word").evaluate_all(
        "(all) => all.map((word) => [word.textContent, word.dataset.tag])"
    )
    assert words == [[word.text, word.tag] for word in bundled.tag(text).words]

    student.click("Inference").fill(premise="A dog runs.", hypothesis="It sleeps.")
    assert student.texts(".verdict") == [bundled.inference("A dog runs.", "It sleeps.").label]
    assert (
        student.click("attention", "attention").texts(".token") == bundled.attention("A dog runs.", "It sleeps.").tokens
    )
