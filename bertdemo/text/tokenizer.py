"""Text to tokens: the one door that text comes in by."""

import re
import unicodedata
from collections.abc import Sequence
from random import Random

import tokenizers

from bertdemo.errors import InputError, Message, SetupError, message
from bertdemo.text.encoding import Encoding, Token, fitted_lengths
from bertdemo.text.limits import MAX_CHARACTERS, checked_text
from bertdemo.text.vocabulary import CLS, MASK, PAD, SEP, UNK

MASK_SPELLINGS = re.compile(r"[\[［【<＜]\s*(?:mask|ｍａｓｋ)\s*[\]］】>＞]|[_＿]{3,}", re.IGNORECASE)
_TYPED_SPECIAL = re.compile(r"\[(?:CLS|SEP|PAD|UNK|MASK)\]", re.IGNORECASE)
_RESERVED = re.compile(r"\[unused\d+\]|<[ST]>")

TYPED_SPECIAL_NOTICE = message("A special token that you type here is read as ordinary text.")


class Tokenizer:
    """A WordPiece vocabulary, with offsets into the text as it was typed."""

    def __init__(self, backend: tokenizers.Tokenizer) -> None:
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True  # a typed "[SEP]" must not become the real one
        self.backend = backend
        self.size: int = backend.get_vocab_size()
        self.pad, self.unk, self.cls, self.sep, self.mask = map(self._special, (PAD, UNK, CLS, SEP, MASK))
        self.special_ids = [token.id for token in (self.pad, self.unk, self.cls, self.sep, self.mask)]

    def spelling(self, token_id: int) -> str:
        return self.backend.id_to_token(token_id) or UNK

    def token(self, token_id: int) -> Token:
        return Token(token_id, self.spelling(token_id))

    def is_word(self, token_id: int) -> bool:
        """Whether the token may be offered to a reader, as special and reserved ones may not."""
        return (
            token_id not in self.special_ids and token_id < self.size and not _RESERVED.match(self.spelling(token_id))
        )

    def random_word(self, random: Random) -> int:
        while not self.is_word(token_id := random.randrange(self.size)):
            pass
        return token_id

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoded.ids for encoded in self.backend.encode_batch_fast(texts, add_special_tokens=False)]

    def split(self, text: str, masks: bool = False) -> list[Token]:
        """Tokenise one text. With `masks`, each spelling of [MASK] becomes that token."""
        tokens: list[Token] = []
        start = 0
        for mask in MASK_SPELLINGS.finditer(text) if masks else ():
            tokens += self._split_plain(text[start : mask.start()], start)
            tokens.append(self.mask._replace(start=mask.start(), end=mask.end()))
            start = mask.end()
        return tokens + self._split_plain(text[start:], start)

    def read(self, text: object, field: Message, masks: bool = False, limit: int = MAX_CHARACTERS) -> Encoding:
        """Check and tokenise what a person typed into `field`."""
        text = checked_text(text, field, limit)
        tokens = self.split(text, masks)
        if not tokens:
            raise InputError("The {field} is empty. Type something there.", field=field)
        notices = []
        if unknown := [text[token.start : token.end][:20] for token in tokens if token.id == self.unk.id]:
            shown = " ".join(list(dict.fromkeys(unknown))[:5])
            notices.append(message("The model cannot read “{text}”. It sees only [UNK] there.", text=shown))
        if any(not masks or typed.upper() != MASK for typed in _TYPED_SPECIAL.findall(text)):
            notices.append(TYPED_SPECIAL_NOTICE)
        return Encoding(tuple(tokens), tuple(notices))

    def frame(self, first: Encoding, second: Encoding | None = None, *, max_tokens: int) -> Encoding:
        """Build [CLS] A [SEP] or [CLS] A [SEP] B [SEP], cut to `max_tokens` with a notice."""
        lengths = len(first), len(second) if second else 0
        kept = fitted_lengths(*lengths, room=max_tokens - (3 if second else 2))
        tokens = [self.cls, *first.tokens[: kept[0]], self.sep]
        notices = list(first.notices)
        if second:
            tokens += [Token(*token[:4], 1) for token in (*second.tokens[: kept[1]], self.sep)]
            notices += [notice for notice in second.notices if notice not in notices]
        if kept != lengths:
            notices.append(
                message(
                    "The model reads {limit} tokens at most, so {count} were cut from the end.",
                    limit=max_tokens,
                    count=sum(lengths) - sum(kept),
                )
            )
        return Encoding(tuple(tokens), tuple(notices))

    def _special(self, text: str) -> Token:
        if (token_id := self.backend.token_to_id(text)) is None:
            raise SetupError(f"The vocabulary is not BERT's: it has no {text}.")
        return Token(token_id, text)

    def _split_plain(self, text: str, shift: int) -> list[Token]:
        encoded = self.backend.encode(text, add_special_tokens=False)
        spans = encoded.offsets if text.isascii() else _covering(text, encoded.offsets)
        return [
            Token(token_id, piece, start + shift, end + shift)
            for token_id, piece, (start, end) in zip(encoded.ids, encoded.tokens, spans, strict=True)
        ]


def _covering(text: str, offsets: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Widen offsets over the letters and accents that normalising merged into a neighbour."""
    spans = []
    covered = 0
    for start, end in offsets:
        while start > covered and unicodedata.category(text[start - 1])[0] in "LM":
            start -= 1
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        spans.append((start, end))
        covered = end
    return spans
