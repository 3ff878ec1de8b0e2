"""The checks that every input passes before any work is done on it."""

import re
import unicodedata

from bertdemo.errors import InputError, Message

MAX_CHARACTERS = 20_000
MAX_PASSAGE_CHARACTERS = 60_000
MAX_PASSAGE_TOKENS = 16_000
MAX_QUESTION_TOKENS = 64
MAX_MASKS = 20
MAX_CANDIDATES = 50

_BROKEN_CHARACTER = re.compile("[\x00\ud800-\udfff]")


def checked_text(text: object, field: Message, limit: int = MAX_CHARACTERS) -> str:
    if not isinstance(text, str):
        raise InputError("The {field} must be text.", field=field)
    if len(text) > limit:
        raise InputError(
            "The {field} has {count:,} characters. The limit is {limit:,}.", field=field, count=len(text), limit=limit
        )
    if broken := _BROKEN_CHARACTER.search(text):
        raise InputError(
            "The {field} has a broken character (U+{code:04X}) at position {position}. Delete it.",
            field=field,
            code=ord(broken[0]),
            position=broken.start() + 1,
        )
    if is_blank(text):
        raise InputError("The {field} is empty. Type something there.", field=field)
    return text


def is_blank(text: str) -> bool:
    """Whether the text is only spaces and invisible characters."""
    return all(unicodedata.category(character)[0] in "ZC" for character in text)


def checked_integer(value: object, name: str | Message, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high or value % 1:
        raise InputError("{name} must be a whole number from {low} to {high}.", name=name, low=low, high=high)
    return int(value)
