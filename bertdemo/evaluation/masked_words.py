"""How often the best guess for a hidden token is that token."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random

from bertdemo.evaluation.held_out import Document, HeldOut
from bertdemo.evaluation.reference import References
from bertdemo.evaluation.score import Comparison, Scores, compared, scored
from bertdemo.tasks.fill_mask import masked
from bertdemo.tasks.model import Model
from bertdemo.text.encoding import Encoding, word_groups
from bertdemo.training.masking import Masking, mask_tokens

PASSAGE_TOKENS = 128
_SAMPLES_A_PASSAGE = 4  # a passage holds a dozen masks, so fewer are needed
_REFERENCE_PASSAGES = 80  # BERT-base is seven times slower

Span = tuple[int, int]


def mask_scores(model: Model, data: HeldOut, samples: int, references: References) -> Scores:
    for language in data.languages("text"):
        random = Random(0)
        all_masked: list[bool] = []
        bert_style: list[bool] = []
        hidden: list[tuple[str, set[Span]]] = []
        for sentences in data.passages(language, max(1, samples // _SAMPLES_A_PASSAGE)):
            text = passage_text(model, sentences)
            true = _framed(model, text)
            chosen = mask_tokens(true.ids, model.tokenizer, Masking(), random)
            all_masked += _hits(model, true, _hiding(model, true, chosen.positions), chosen.positions)
            shown = Encoding(tuple(map(model.tokenizer.token, chosen.ids)))
            bert_style += _hits(model, true, shown, chosen.positions)
            hidden.append((text, {(true.tokens[at].start, true.tokens[at].end) for at in chosen.positions}))
        reference = references.get(language)
        comparison = compare(model, reference, hidden[:_REFERENCE_PASSAGES]) if reference else None
        yield from scored(f"mask_{language}", all_masked, comparison)
        yield from scored(f"mask_{language}_bert_style", bert_style)


def passage_text(model: Model, sentences: Document) -> str:
    """As many whole sentences as fit. A first one that is too long is cut."""
    room = min(PASSAGE_TOKENS, model.max_tokens) - 2
    kept: list[str] = []
    for sentence in sentences:
        tokens = model.tokenizer.split(sentence)
        if len(tokens) > room:
            return " ".join(kept) or sentence[: tokens[room - 1].end]
        kept.append(sentence)
        room -= len(tokens)
    return " ".join(kept)


def compare(model: Model, reference: Model, hidden: Sequence[tuple[str, set[Span]]]) -> Comparison | None:
    """Hide from both models the same words: those of the chosen ones that are one token in both vocabularies."""
    outcomes: tuple[list[bool], list[bool]] = [], []
    for text, spans in hidden:
        readers = [(reader, _framed(reader, text)) for reader in (reference, model)]
        words = [_one_token_words(reader, true) for reader, true in readers]
        shared = sorted(spans.intersection(*words))
        for (reader, true), places, hits in zip(readers, words, outcomes, strict=True):
            positions = [places[span] for span in shared]
            hits += _hits(reader, true, _hiding(reader, true, positions), positions)
    return compared(reference.name, *outcomes)


def _framed(model: Model, text: str) -> Encoding:
    return model.frame(Encoding(tuple(model.tokenizer.split(text))))


def _one_token_words(model: Model, encoding: Encoding) -> dict[Span, int]:
    tokens = encoding.tokens
    alone = [group[0] for group in word_groups(tokens) if len(group) == 1]
    return {(tokens[at].start, tokens[at].end): at for at in alone if model.tokenizer.is_word(tokens[at].id)}


def _hiding(model: Model, true: Encoding, positions: Collection[int]) -> Encoding:
    return replace(
        true, tokens=tuple(masked(model, token) if at in positions else token for at, token in enumerate(true.tokens))
    )


def _hits(model: Model, true: Encoding, shown: Encoding, positions: list[int]) -> list[bool]:
    """Case is ignored, so that a cased vocabulary is at no disadvantage."""
    if not positions:
        return []
    guesses = [model.best_words(row, 1)[0] for row in model.scores("mask", model.encode(shown, read_at=positions))]
    return [
        model.tokenizer.spelling(guess).lower() == true.tokens[at].text.lower()
        for guess, at in zip(guesses, positions, strict=True)
    ]
