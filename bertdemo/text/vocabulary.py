"""Learn a vocabulary from text: word pieces or single characters."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from tokenizers.trainers import WordPieceTrainer

PAD, UNK, CLS, SEP, MASK = SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
CONTINUATION = "##"

TokenKind = Literal["wordpiece", "character"]

# Vietnamese writes the tone of oa, oe and uy on either vowel: khỏe and khoẻ are one word.
_TONE_PLACEMENTS = [
    (toned_first + second, first + toned_second)
    for first, firsts, second, seconds in [
        ("o", "òóỏõọ", "a", "àáảãạ"),
        ("o", "òóỏõọ", "e", "èéẻẽẹ"),
        ("u", "ùúủũụ", "y", "ỳýỷỹỵ"),
    ]
    for toned_first, toned_second in zip(firsts, seconds, strict=True)
]


def normalizer() -> normalizers.Normalizer:
    """Lower-case, keep accents, set Chinese characters apart, and unify spelling variants."""
    return normalizers.Sequence(
        [
            normalizers.Replace(Regex("[‘’ʼ´`]"), "'"),
            normalizers.Replace(Regex("[“”„]"), '"'),
            normalizers.NFKC(),
            normalizers.BertNormalizer(strip_accents=False, lowercase=True),
            *(normalizers.Replace(old, new) for old, new in _TONE_PLACEMENTS),
        ]
    )


def learn_vocabulary(
    texts: Sequence[str], size: int, kind: TokenKind = "wordpiece", alphabet_size: int = 5000
) -> Tokenizer:
    """Build a BERT tokenizer of at most `size` tokens. The same texts give the same tokens."""
    normalize = normalizer().normalize_str
    texts = [normalize(text) for text in texts]
    tokens = _pieces(texts, size, kind, alphabet_size)
    ids = {token: index for index, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token=UNK))
    tokenizer.normalizer = normalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{CLS} $A {SEP}",
        pair=f"{CLS} $A {SEP} $B:1 {SEP}:1",
        special_tokens=[(CLS, ids[CLS]), (SEP, ids[SEP])],
    )
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.add_special_tokens(list(SPECIAL_TOKENS))
    return tokenizer


def is_chinese(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U0002fa1f"


def _pieces(texts: Sequence[str], size: int, kind: TokenKind, alphabet_size: int) -> list[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(text)
    common = [character for character, _ in counts.most_common() if not character.isspace()]
    alphabet = sorted(common[:alphabet_size])
    inner = [CONTINUATION + letter for letter in alphabet if letter.isalnum() and not is_chinese(letter)]
    fixed = [*SPECIAL_TOKENS, *alphabet, *inner]
    if kind == "character":
        return fixed
    # The trainer breaks ties by id, and numbers inner letters in hash order unless they come fixed.
    trainer = WordPieceTrainer(
        vocab_size=size,
        special_tokens=fixed,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        min_frequency=2,
        show_progress=False,
    )
    learner = Tokenizer(models.WordPiece(unk_token=UNK))
    learner.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    learner.train_from_iterator(texts, trainer)
    ids = learner.get_vocab()
    return sorted(ids, key=ids.__getitem__)
