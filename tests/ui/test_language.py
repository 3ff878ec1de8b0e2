import ast
from pathlib import Path
from string import Formatter

import pytest

import bertdemo
from bertdemo.ui.language import LANGUAGES, preferred, translations

PACKAGE = Path(bertdemo.__file__).parent
HTTP_ONLY = {"api.py", "server.py"}
WORDLESS = {"{name}", "{cause}"}


def page_texts():
    for file in (file for folder in ("text", "tasks", "ui") for file in (PACKAGE / folder).rglob("*.py")):
        if file.name in HTTP_ONLY:
            continue
        for call in ast.walk(ast.parse(file.read_bytes())):
            name = isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", ""))
            if name in ("say", "message", "InputError"):
                assert isinstance(call.args[0], ast.Constant), f"{file}:{call.lineno} hides its text from translators"
            if (
                name in ("say", "message", "InputError", "__init__")
                and call.args
                and isinstance(call.args[0], ast.Constant)
            ):
                yield call.args[0].value


def blanks(template):
    return {(name, shape) for _, name, shape, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"en"}))
def test_every_text_has_a_translation_with_the_same_blanks(language):
    translated = translations(language)
    assert set(translated) == set(page_texts()) - WORDLESS
    for english, translation in translated.items():
        assert translation != english or english == "token"  # Vietnamese borrows it
        assert blanks(translation) == blanks(english), english


@pytest.mark.parametrize(
    ("wishes", "language"),
    [((None, "zh-TW,en"), "zh"), ((None, "fr-CH, vi;q=0.8"), "vi"), (("en", "vi"), "en"), (("xx", "de"), "en")],
)
def test_a_choice_comes_before_the_browser(wishes, language):
    assert preferred(*wishes) == language


def test_messages_and_figures_are_translated(ask):
    assert ask("next", {"second": " "}, languages="zh-CN").texts("problem") == ["第二句是空的，请输入内容。"]
    layout = ask("attention", {"lang": "vi"}).figures["attention"]["layout"]
    assert layout["xaxis"]["title"]["text"] == "token được nhìn (khóa)"
