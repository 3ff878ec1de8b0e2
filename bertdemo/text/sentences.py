"""Sentence boundaries and language, for English, Chinese and Vietnamese."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence

from bertdemo.text.encoding import Token
from bertdemo.text.vocabulary import is_chinese

_CLOSERS = "\"'”’)\\]）」』》"
_BOUNDARY = re.compile(f"[。！？]+[{_CLOSERS}]*\\s*|[.!?]+[{_CLOSERS}]*(?:\\s+|(?=[\u3400-\u9fff]))")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|vs|No|TP|Tp|e\.g|i\.e)|(?<![^\s.(])[A-Z])$")
_FINISHED = re.compile(f"[.!?…。！？．][{_CLOSERS}\\s\u200b]*$")
_VIETNAMESE_LETTER = re.compile("[ăđơư\u1ea0-\u1ef9]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Character spans that cover the text, one a sentence."""
    starts = [0]
    for boundary in _BOUNDARY.finditer(text):
        stop, start = boundary.span()
        if start == len(text):
            break
        continues = text[stop] == "." and _ABBREVIATION.search(text, max(0, stop - 5), stop)
        quoted_aside = text[start].islower() and len(boundary[0].strip()) > 1
        if not (continues or quoted_aside):
            starts.append(start)
    return list(zip(starts, [*starts[1:], len(text)], strict=True))


def sentence_borders(text: str, tokens: Sequence[Token]) -> list[int]:
    """The first token of each sentence, and then the number of tokens."""
    token_starts = [token.start for token in tokens]
    return sorted({bisect_left(token_starts, start) for start, _ in sentence_spans(text)} | {len(tokens)})


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def is_finished(text: str) -> bool:
    return bool(_FINISHED.search(text[-40:]))


def guess_language(text: str) -> str:
    """Return "zh" or "vi" where the script says so, and otherwise "en"."""
    sample = unicodedata.normalize("NFC", text[:2000]).lower()
    if sum(map(is_chinese, sample)) > len(sample) / 10:
        return "zh"
    return "vi" if len(_VIETNAMESE_LETTER.findall(sample)) > len(sample) / 50 else "en"
