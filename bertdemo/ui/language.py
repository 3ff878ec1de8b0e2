"""The page's languages. The English text is the key to each translation."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from bertdemo.errors import Message, message

LANGUAGES = {"en": "English", "zh": "中文", "vi": "Tiếng Việt"}
LANGUAGE_TITLES = {"en": message("English"), "zh": message("Chinese"), "vi": message("Vietnamese")}

_current = ContextVar("language", default="en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def say(template: str, /, **values: object) -> str:
    return said(Message(template, values))


def said(text: Message) -> str:
    values = {name: said(value) if isinstance(value, Message) else value for name, value in text.values.items()}
    return translations(_current.get()).get(text.template, text.template).format(**values)


def preferred(*wishes: object) -> str:
    """The first of our languages in wishes such as "vi" or a browser's "fr-CH, zh-TW;q=0.8"."""
    codes = (code for wish in wishes for code in re.findall(r"(?:^|,)\s*([a-z]+)", str(wish)[:200].lower()))
    return next((code for code in codes if code in LANGUAGES), "en")


@cache
def translations(language: str) -> dict[str, str]:
    return {} if language == "en" else json.loads((Path(__file__).parent / f"locales/{language}.json").read_bytes())
