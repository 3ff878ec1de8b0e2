"""SQuAD's F1: the overlap in words between an answer and the nearest accepted one."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

from bertdemo.text.vocabulary import is_chinese

_ARTICLES = re.compile(r"\b(a|an|the)\b")


def f1(answer: str | None, accepted: Sequence[str], language: str = "en") -> float:
    """With no accepted answer, only no answer is right."""
    given = _words(answer or "", language)
    golds = [words for text in accepted if (words := _words(text, language))]
    if not golds:
        return float(not given)
    return max(2 * (given & gold).total() / (given.total() + gold.total()) for gold in golds)


def _words(text: str, language: str) -> Counter[str]:
    """English as SQuAD's script has it. Other languages lose all punctuation, and Chinese counts by character."""
    text = "".join(letter for letter in text.lower() if letter not in string.punctuation)
    if language == "en":
        return Counter(_ARTICLES.sub(" ", text).split())
    letters = (letter for letter in unicodedata.normalize("NFC", text) if unicodedata.category(letter)[0] != "P")
    return Counter("".join(f" {letter} " if is_chinese(letter) else letter for letter in letters).split())
