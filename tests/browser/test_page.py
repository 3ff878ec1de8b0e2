"""What holds across the page: layout, languages, links, safety and saved files."""

import numpy as np
import pytest
from playwright.sync_api import expect

import bertdemo
from bertdemo.ui.views import TABS
from tests.serving import serving

MARKUP = "<b>x</b> <img src=x onerror=alert(1)> ${1+1} {{this}} C:\\users"


def test_every_tab_fits_the_window_with_its_result_above_the_fold(visit):
    student = visit()
    for name, tab in TABS.items():
        student.page.get_by_role("tab", name=str(tab.title)).click()
        expect(student.wait(name).view.locator("textarea").first).to_be_in_viewport(ratio=1)
        expect(student.view.locator(".result :is(.bar, .figure, .card)").first).to_be_in_viewport()


def test_nothing_overflows_a_phone(visit):
    student = visit(context={"viewport": {"width": 380, "height": 740}, "color_scheme": "dark"})
    for name in TABS:
        student.page.evaluate("(tab) => { location.hash = `tab=${tab}`; }", name)
        student.wait(name)
        assert student.page.evaluate("document.documentElement.scrollWidth") <= 380, name


def test_special_tokens_explain_themselves_to_the_keyboard(visit):
    student = visit()
    student.view.locator("textarea").focus()
    student.page.keyboard.press("Tab")
    assert "[CLS] opens every input" in student.page.evaluate(
        "getComputedStyle(document.activeElement, '::before').content"
    )


def test_the_language_follows_the_browser_and_can_be_switched(visit):
    student = visit(context={"locale": "vi-VN"})
    expect(student.page.get_by_role("tab", name="Điền chỗ che")).to_be_visible()
    student.fill(text="My own [MASK].")
    student.page.locator("[name=lang]").select_option("zh")
    expect(student.page.get_by_role("tab", name="完形填空")).to_be_visible()
    expect(student.view.locator(".lead")).to_contain_text("被遮住的词")
    expect(student.view.locator("textarea")).to_have_value("My own [MASK].")


def test_a_link_reopens_its_input_on_a_new_server(visit, server):
    student = visit("attention").fill(text=MARKUP + " & Huế#", layer=4)
    student.page.get_by_text("Link to this view").click()
    link = student.page.locator(".shared-link").input_value()
    with serving() as restarted:
        other = visit("attention", url=link.replace(server.url, restarted.url))
        assert other.view.locator("[name=text]").input_value() == MARKUP + " & Huế#"
        np.testing.assert_allclose(other.plotted("attention", "z"), student.plotted("attention", "z"), atol=1e-5)
    other.fill(text="Is anyone there?")
    expect(other.page.locator(".offline")).to_be_visible()


def test_markup_stays_text_in_passages_and_figures(visit):
    student = visit("answer").fill(question=MARKUP, passage=MARKUP)
    assert student.texts(".passage") == [MARKUP]
    assert student.view.locator("img, .passage b").count() == 0
    student = visit("meaning", sentences=f"{MARKUP}\nSo {MARKUP}", words="<b>x</b>")
    assert student.texts(".figure .textpoint") == ["1 <b>x</b>", "2 <b>x</b>"]


def test_the_last_input_wins(visit, bundled):
    student = visit("attention").fill(text="", second="")
    student.view.locator("[name=text]").press_sequentially("The quick brown fox jumps")
    student.view.locator("[name=head]").focus()
    for key in ["ArrowRight"] * 7 + ["ArrowLeft"] * 2:
        student.page.keyboard.press(key)
    weights = bundled.attention("The quick brown fox jumps").weights
    np.testing.assert_allclose(student.wait().plotted("attention", "z"), weights[0, 5], atol=1e-5)


def test_saved_figures_work_offline(visit, bundled, tmp_path):
    student = visit("attention").fill(text="Owls hunt.", second="", layer=2, head=3)
    (tmp_path / "page.html").write_bytes(student.download("Save as HTML").read_bytes())
    result = bundled.attention("Owls hunt.")
    bertdemo.save_figure(result, tmp_path / "python.html", layer=1, head=2)
    for name in ("page.html", "python.html"):
        page = visit(None, url=(tmp_path / name).as_uri(), context={"offline": True})
        expect(page.locator(".ytick text")).to_have_count(len(result.tokens))
        drawn = page.locator(".figure").evaluate("(figure) => [...figure._fullData[0].z[1]]")
        assert drawn == pytest.approx(result.weights[1, 2, 1], abs=1e-5)


def test_a_figure_downloads_as_png_and_svg(visit):
    student = visit("attention")
    student.view.locator(".figure").hover()
    assert student.download("PNG").read_bytes().startswith(b"\x89PNG")
    picture = student.download("SVG").read_bytes()
    assert b"token looked at" in picture
    assert b">weight<" in picture
