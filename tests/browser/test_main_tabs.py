"""The four main tabs show the values that Python gives."""

import numpy as np
import pytest
from playwright.sync_api import expect

from bertdemo.tasks.fill_mask import guess_masks

ROUNDING = 1e-3
FIRST, SECOND = "Mina lost her key.", "She looked under the bed."


def test_typing_a_mask_and_putting_a_candidate_in(visit, bundled):
    text = "🙂 We ate [MASK] for lunch."
    student = visit("mask").fill(text=text)
    candidates = bundled.fill_mask(text).masks[0].candidates
    assert student.texts(".bar .label") == [candidate.token for candidate in candidates]
    assert student.shares() == pytest.approx([candidate.probability for candidate in candidates], abs=ROUNDING)
    assert student.texts(".token.read") == ["[MASK]"]
    assert student.click("layer by layer").texts(".probe tbody tr:last-child td")[0].startswith(candidates[0].token)
    student.view.locator("button.bar").first.click()
    expect(student.view.locator("textarea")).to_have_value(text.replace("[MASK]", candidates[0].token))


def test_a_click_masks_and_unmasks_a_token(visit, bundled):
    student = visit("mask").fill(text="Owls hunt at night.").click_token("night")
    hidden = guess_masks(bundled, "Owls hunt at night.", hide=[13]).masks[0].hidden
    assert student.texts(".hidden-word")[0].startswith(f"Hidden: “night”, rank {hidden.rank:,},")
    assert "night" in student.click_token("[MASK]").texts(".token")
    assert student.texts(".bar") == []


def test_next_sentence_both_ways_and_swapped(visit, bundled):
    student = visit("next").fill(first=FIRST, second=SECOND)
    forward, backward = bundled.next_sentence(FIRST, SECOND), bundled.next_sentence(SECOND, FIRST)
    assert student.shares()[::2] == pytest.approx([forward.probability, backward.probability], abs=ROUNDING)
    assert [text.split(":")[0] for text in student.texts(".verdict")] == [forward.label, backward.label]
    assert student.texts(".token.read") == ["[CLS]"]
    assert student.click("Swap").shares()[0] == pytest.approx(backward.probability, abs=ROUNDING)
    assert student.fill(second=" ").texts(".problem") == ["The second sentence is empty. Type something there."]


def test_attention_by_slider_overview_token_and_cell(visit, bundled):
    result = bundled.attention("the dog bit the dog")
    student = visit("attention").fill(text="the dog bit the dog", second="", layer=3, head=2)
    np.testing.assert_allclose(student.plotted("attention", "z"), result.weights[2, 1], atol=1e-5)
    assert student.texts(".figure .ytick text") == result.tokens

    student.view.get_by_label("Layer 5, head 4:").click()
    weights = result.weights[4, 3]
    np.testing.assert_allclose(student.wait().plotted("attention", "z"), weights, atol=1e-5)
    assert student.view.locator("[name=head]").input_value() == "4"

    student.click_token("bit")
    shades = student.view.locator(".token").evaluate_all(
        "(all) => all.map((token) => +token.style.getPropertyValue('--shade'))"
    )
    assert shades == pytest.approx(weights[3] / weights[3].max(), abs=0.01)

    box = student.view.locator(".figure .nsewdrag").bounding_box()
    student.page.mouse.move(box["x"] + box["width"] * 2.5 / 7, box["y"] + box["height"] * 3.5 / 7)
    expect(student.view.locator(".hovertext")).to_contain_text(f"{weights[3, 2]:.4f}"[:-1])
    student.page.mouse.down()
    student.page.mouse.up()
    expect(student.view.locator("table.cell tbody th")).to_have_text("bit → dog")
    assert float(student.texts("table.cell td")[-1]) == pytest.approx(weights[3, 2], abs=1e-4)


def test_the_answer_is_highlighted_in_the_passage_as_typed(visit, bundled):
    question, passage = "Where is the key?", "Ồ… 🙂 ﬁve boats left Huế.\n\tThe  key is in the vase."
    result = bundled.answer(question, passage)
    student = visit("answer").fill(question=question, passage=passage)
    assert student.view.locator(".passage").text_content() == passage
    assert student.texts("mark") == student.texts(".answer") == [result.text]
    np.testing.assert_allclose(student.plotted("distributions", "z"), result.decoded.probabilities.T, atol=1e-5)

    student.fill(question="What is the capital of Peru?", passage="Paris is a large city on the river Seine.")
    assert student.texts(".answer") == ["No answer"]
    assert student.texts(".token.read") == ["[CLS]"]


def test_a_long_passage_scrolls_to_its_answer(visit):
    student = visit(
        "answer",
        question="Where is the key?",
        passage="It rained all day in the town. " * 90 + "The key is in the vase.",
    )
    assert " windows" in student.texts(".notice")[0]
    expect(student.view.locator("mark")).to_contain_text("vase")
    expect(student.view.locator("mark")).to_be_in_viewport()


def test_two_models_side_by_side(visit, bundled, tiny, tiny_folder):
    student = visit("next", first=FIRST, second=SECOND)
    student.view.locator("[name=compare]").select_option(tiny_folder.name)
    expected = [model.next_sentence(FIRST, SECOND).probability for model in (bundled, tiny)]
    assert student.wait().shares()[::4] == pytest.approx(expected, abs=ROUNDING)
