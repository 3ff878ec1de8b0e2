"""Named recipes: a shape, a starting point, and what to show the model in each stage."""

from dataclasses import dataclass, field, replace
from typing import Literal

from bertdemo.model.config import HeadName, Shape
from bertdemo.training.donor import Donors
from bertdemo.training.masking import Masking
from bertdemo.training.pairing import Pairing
from bertdemo.training.questions import Variations
from bertdemo.training.sources import Style

LossName = HeadName | Literal["order"]  # "order" ranks a true pair above its swap, by the next-sentence head


@dataclass(frozen=True)
class Stage:
    name: str
    share: float  # of the run's steps or minutes
    examples: int  # a step
    mix: dict[str, float]  # relative numbers of examples, by task or by a pattern for a data folder's files
    style: Style = field(default_factory=Style)
    long_share: float = 0.0  # steps in which some examples reach the model's full length
    dropout: float = 0.0
    loss_weights: dict[LossName, float] = field(default_factory=dict)  # these override the recipe's
    language_styles: dict[str, Style] = field(default_factory=dict)  # these override `style`


@dataclass(frozen=True)
class Recipe:
    name: str
    shape: Shape
    vocab_size: int
    stages: tuple[Stage, ...]
    steps: int
    learning_rate: float  # for the layers
    outer_learning_rate: float  # for the embeddings and heads
    word_epsilon: float = 1e-6  # Adam's, for the word embeddings; a larger one holds still the words that a batch lacks
    word_focus: float = 0.0  # see `focused_loss`
    most_epochs: int | None = None  # small data ends the run before `steps`
    muon: bool = False
    compiled: bool = False  # on a GPU; it pays only in a run of many minutes
    standardise_cls: bool = True  # see `Objective`
    answer_window: int = 160  # passage tokens read at once: about as many as most training examples show
    weight_decay: float = 0.01
    warm_up_steps: int = 20
    decay_share: float = 0.7  # the rate holds, then falls to zero over this last part of the run
    loss_weights: dict[LossName, float] = field(default_factory=dict)
    text_limit: int | None = None  # characters read from each text file
    donors: Donors | None = None
    base: str | None = None  # the model to start from, unless --from names another


def _scaled(mix: dict[str, float], total: float) -> dict[str, float]:
    return {pattern: weight * total / sum(mix.values()) for pattern, weight in mix.items()}


_EVERY_TASK: dict[str, float] = dict.fromkeys(("text", "answer", "sentiment", "tag", "inference"), 1.0)

# Everyday stories and sentences are drawn far more often than their size suggests: they are what people type.
_TEXT = {
    "text/en/*/wikipedia": 7,
    "text/en/*/simple-wikipedia": 10,
    "text/en/*/stories": 15,
    "text/en/*/sentences": 14,
    "text/en/*/books": 2,
    "text/zh/*/wikipedia": 6,
    "text/zh/*/sentences": 7,
    "text/zh/*/books": 1,
    "text/zh/*/articles": 1,
    "text/zh/*/reviews": 1,
    "text/vi/*/wikipedia": 20,
    "text/vi/*/sentences": 2.5,
}
_TASKS = {
    "qa/en/*": 27,
    "qa/zh/*": 2.5,
    "qa/vi/*": 1.5,
    "sentiment/en/*": 20,
    "sentiment/zh/*": 3,
    "sentiment/vi/*": 4,
    "nli/*": 20,
    "pos/en/*": 5,
    "pos/zh/*": 2,
    "pos/vi/*": 1.3,
}
_EASY_PAIRS = Style(
    max_tokens=96,
    masking=Masking(rate=0.25, fates=(0.88, 0.06, 0.06), max_masks=128),
    pairing=Pairing(one_sentence_share=0.75, swapped_share=0.15),
    lone_share=0.1,
)
_HARD_PAIRS = replace(
    _EASY_PAIRS,
    max_tokens=128,
    masking=replace(_EASY_PAIRS.masking, rate=0.2),
    pairing=Pairing(one_sentence_share=0.85, swapped_share=0.25, same_document_share=0.03, repeated_share=0.04),
    short_passage_share=0.75,
    variations=Variations(unrelated=0.07),
)
_LOSS_WEIGHTS: dict[LossName, float] = {
    "next_sentence": 0.6,
    "answer": 0.6,
    "sentiment": 0.35,
    "inference": 0.45,
    "tag": 0.4,
}

# Short pairs with many masks teach the most in a second.
_QUICK = Style(
    max_tokens=64, masking=Masking(rate=0.25, max_masks=40), pairing=Pairing(one_sentence_share=0.9), lone_share=0.1
)

SMALL = Recipe(
    name="small",
    shape=Shape(layers=2, hidden_size=128, attention_heads=4, feed_forward_size=256, max_tokens=128),
    vocab_size=8000,
    stages=(Stage("pre-training", 1, 48, _EVERY_TASK, _QUICK, long_share=0.1),),
    steps=1800,
    learning_rate=8e-3,
    outer_learning_rate=4e-3,
    muon=True,
    weight_decay=0.1,
    answer_window=40,
    loss_weights={"next_sentence": 0.3},
)

FINE_TUNE = Recipe(
    name="fine-tune",
    shape=SMALL.shape,  # the starting model's own shape and vocabulary take the place of these
    vocab_size=SMALL.vocab_size,
    stages=(Stage("fine-tuning", 1, 16, _EVERY_TASK, Style(max_tokens=256, lone_share=0.1)),),
    steps=2000,
    most_epochs=4,
    learning_rate=5e-5,
    outer_learning_rate=5e-4,
    warm_up_steps=10,
    base="bundled",
)

BUNDLED = Recipe(
    name="bundled",
    shape=Shape(layers=6, hidden_size=512, attention_heads=8, feed_forward_size=1024),
    vocab_size=24_000,
    stages=(
        Stage("pre-training", 0.14, 56, _TEXT, _EASY_PAIRS),
        Stage("fine-tuning", 0.86, 64, _scaled(_TEXT, 42) | _scaled(_TASKS, 58), _HARD_PAIRS, long_share=0.12),
    ),
    steps=3000,
    learning_rate=1.8e-4,
    outer_learning_rate=4e-4,
    decay_share=0.85,
    answer_window=80,
    loss_weights=_LOSS_WEIGHTS,
    text_limit=8_000_000,
    donors=Donors("distilbert/distilbert-base-multilingual-cased", "google-bert/bert-base-uncased"),
)

# For `--from bundled`: more of what a model that is trained briefly does worst, which is masks, order and near misses.
_FURTHER_STYLE = replace(
    _HARD_PAIRS,
    pairing=Pairing(one_sentence_share=0.9, swapped_share=0.35, repeated_share=0.02),
    lone_share=0.03,
    variations=Variations(unrelated=0.04, renamed=0.15, answer_removed=0.05),
)
_FURTHER_MIX = _scaled(_TEXT, 68) | _scaled(_TASKS | {"sentiment/en/*": 8, "nli/*": 10}, 32)

FURTHER = replace(
    BUNDLED,
    name="further",
    stages=(Stage("fine-tuning", 1, 80, _FURTHER_MIX, _FURTHER_STYLE, long_share=0.08),),
    learning_rate=1.6e-4,
    loss_weights=_LOSS_WEIGHTS | {"next_sentence": 0.9, "sentiment": 0.2, "inference": 0.3, "tag": 0.3},
    text_limit=None,
    donors=None,
    base="bundled",
)

# Mostly text that comes in documents, because only that teaches pairs.
_POLISH_TEXT = {
    "text/en/*/wikipedia": 6.5,
    "text/en/*/simple-wikipedia": 8,
    "text/en/*/stories": 9,
    "text/en/*/sentences": 13,
    "text/en/*/books": 7.5,
    "text/zh/*/wikipedia": 2.2,
    "text/zh/*/sentences": 1.5,
    "text/zh/*/books": 1.5,
    "text/zh/*/articles": 1.7,
    "text/zh/*/reviews": 1.9,
    "text/vi/*/wikipedia": 5.5,
    "text/vi/*/sentences": 0.6,
}
_POLISH_TASKS = {
    "qa/en/*": 11,
    "qa/zh/*": 0.4,
    "qa/vi/*": 0.3,
    "sentiment/en/*": 7,
    "sentiment/zh/*": 0.6,
    "sentiment/vi/*": 0.7,
    "nli/*": 5,
    "pos/en/*": 2,
    "pos/zh/*": 0.4,
    "pos/vi/*": 1,
}
_POLISH_STYLE = replace(
    _FURTHER_STYLE,
    masking=Masking(rate=0.26, fates=(0.94, 0.03, 0.03), max_masks=128),
    pairing=Pairing(one_sentence_share=1, swapped_share=0.04, repeated_share=0.03, ranked=True),
    variations=Variations(unrelated=0.03, renamed=0.15, answer_removed=0.05),
)
_POLISH_END = replace(
    _POLISH_STYLE,
    masking=replace(_POLISH_STYLE.masking, rate=0.17),
    variations=Variations(unrelated=0.03, renamed=0.18, answer_removed=0.09),
)
_POLISH_END_ENGLISH = replace(_POLISH_END, paragraph_share=0.19)
_POLISH_END_MIX = _POLISH_TEXT | _scaled(_POLISH_TASKS | {"qa/en/*": 15, "sentiment/en/*": 5}, 24)

POLISH = replace(
    FURTHER,
    name="polish",
    stages=(
        Stage(
            "pre-training",
            0.7,
            140,
            _POLISH_TEXT | _scaled(_POLISH_TASKS, 9),
            _POLISH_STYLE,
            language_styles={"en": replace(_POLISH_STYLE, paragraph_share=0.19)},
        ),
        Stage(
            "fine-tuning",
            0.3,
            160,
            _POLISH_END_MIX,
            _POLISH_END,
            long_share=0.04,
            loss_weights={"answer": 0.3},
            language_styles={"en": _POLISH_END_ENGLISH},
        ),
    ),
    learning_rate=4.5e-4,
    outer_learning_rate=3e-4,
    muon=True,
    word_epsilon=5e-5,
    word_focus=0.3,
    decay_share=0.9,
    # A task with few examples in a step has a small weight, or its noise would drown the masked words.
    loss_weights={
        "mask": 2.2,  # the focus shortens its gradient by this much
        "next_sentence": 0.65,
        "order": 1.8,
        "answer": 0.17,
        "sentiment": 0.07,
        "inference": 0.05,
        "tag": 0.15,
    },
)

# For a polished model: more Chinese and Vietnamese pairs, with few masks to hide their signs of order.
_BALANCE_TEXT = _scaled({name: weight for name, weight in _POLISH_TEXT.items() if "/en/" in name}, 39) | {
    "text/zh/*/wikipedia": 3.3,
    "text/zh/*/sentences": 0.8,
    "text/zh/*/books": 3,
    "text/zh/*/articles": 3,
    "text/zh/*/reviews": 3.7,
    "text/vi/*/wikipedia": 8,
    "text/vi/*/sentences": 0.5,
}
# Stories and reviews have short sentences and clear signs of order, so they teach it the most in a second.
_BALANCE_END_TEXT = _BALANCE_TEXT | {"text/en/*/stories": 13, "text/zh/*/reviews": 6, "text/vi/*/wikipedia": 7}
_BALANCE_TASKS = _POLISH_TASKS | {"qa/en/*": 22, "sentiment/en/*": 6, "nli/*": 4}
_BALANCE_STYLE = replace(_POLISH_END, masking=replace(_POLISH_END.masking, rate=0.1))
_BALANCE_ENGLISH = replace(_POLISH_END_ENGLISH, masking=replace(_POLISH_END.masking, rate=0.23))

BALANCE = replace(
    POLISH,
    name="balance",
    stages=(
        Stage(
            "pre-training",
            0.65,
            150,
            _BALANCE_TEXT | _scaled(_BALANCE_TASKS, 17),
            _BALANCE_STYLE,
            language_styles={"en": _BALANCE_ENGLISH},
        ),
        Stage(
            "fine-tuning",
            0.35,
            180,
            _BALANCE_END_TEXT | _scaled(_BALANCE_TASKS | {"qa/en/*": 14}, 17),
            _BALANCE_STYLE,
            long_share=0.04,
            language_styles={"en": _POLISH_END_ENGLISH},
        ),
    ),
    learning_rate=3.8e-4,
    outer_learning_rate=2.5e-4,
    loss_weights=POLISH.loss_weights | {"answer": 0.3, "order": 2},
)

# A short, gentle last run that is mostly about the order of two sentences.
_ORDER_TEXT = _BALANCE_END_TEXT | {"text/en/*/sentences": 3, "text/zh/*/books": 4, "text/zh/*/articles": 4}
_ORDER_STYLE = replace(_POLISH_END, masking=replace(_POLISH_END.masking, rate=0.06))

ORDER = replace(
    BALANCE,
    name="order",
    stages=(Stage("fine-tuning", 1, 180, _ORDER_TEXT | _scaled(_BALANCE_TASKS, 7), _ORDER_STYLE),),
    steps=100,
    learning_rate=1.5e-4,
    outer_learning_rate=6e-5,
    warm_up_steps=8,
    loss_weights=BALANCE.loss_weights | {"mask": 1.2, "order": 3.5, "answer": 0.15},
)

# A long run passes over the text dozens of times, so these follow size, lest small sources be learned by heart.
_ALL_TEXT = {
    "text/en/*/wikipedia": 76,
    "text/en/*/simple-wikipedia": 68,
    "text/en/*/stories": 14,
    "text/en/*/sentences": 95,
    "text/en/*/books": 15,
    "text/zh/*/wikipedia": 20,
    "text/zh/*/sentences": 33,
    "text/zh/*/books": 2,
    "text/zh/*/articles": 7,
    "text/zh/*/reviews": 5,
    "text/vi/*/wikipedia": 35,
    "text/vi/*/sentences": 2.5,
}
_ALL_TASKS = {
    "qa/en/*": 62,
    "qa/zh/*": 5.5,
    "qa/vi/*": 2,
    "sentiment/en/*": 20,
    "sentiment/zh/*": 13,
    "sentiment/vi/*": 5,
    "nli/*": 46,
    "pos/en/*": 8,
    "pos/zh/*": 3.5,
    "pos/vi/*": 2,
}
_FULL_PAIRS = Style(
    masking=_EASY_PAIRS.masking,
    pairing=Pairing(swapped_share=0.25, same_document_share=0.04, repeated_share=0.02),
    lone_share=0.08,
)
_FULL_TASKS = replace(
    _FULL_PAIRS,
    max_tokens=512,
    masking=replace(_FULL_PAIRS.masking, rate=0.15),
    pairing=replace(_FULL_PAIRS.pairing, one_sentence_share=0.85, ranked=True),
    short_passage_share=0.4,
    variations=Variations(unrelated=0.04, renamed=0.12, answer_removed=0.04, padded=0.1),
)

FULL = Recipe(
    name="full",
    shape=Shape(layers=8, hidden_size=384, attention_heads=6, feed_forward_size=1024),
    vocab_size=30_016,
    stages=(
        Stage("pre-training", 0.7, 1152, _ALL_TEXT, _FULL_PAIRS, long_share=0.12),
        Stage("fine-tuning", 0.3, 896, _scaled(_ALL_TEXT, 75) | _scaled(_ALL_TASKS, 25), _FULL_TASKS, dropout=0.1),
    ),
    steps=30_000,
    learning_rate=2e-3,
    outer_learning_rate=2e-3,
    muon=True,
    compiled=True,
    standardise_cls=False,
    answer_window=448,
    weight_decay=0.1,
    warm_up_steps=200,
    loss_weights=_LOSS_WEIGHTS | {"next_sentence": 0.5, "answer": 0.8},
)

RECIPES = {recipe.name: recipe for recipe in (SMALL, FINE_TUNE, BUNDLED, FURTHER, POLISH, BALANCE, ORDER, FULL)}
