"""Each experiment's effect over many examples, so that one sentence is not taken for a rule."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from random import Random
from statistics import fmean

from bertdemo.evaluation.held_out import HeldOut, evenly, shuffled
from bertdemo.evaluation.parallel import for_each
from bertdemo.tasks.experiments import cls, mask, sep
from bertdemo.tasks.experiments.input import pad, readings
from bertdemo.tasks.model import Model
from bertdemo.tasks.next_sentence import read_pair
from bertdemo.tasks.word_meaning import word_meanings
from bertdemo.text.encoding import Encoding, Token, word_groups

EXAMPLES = 300
_LONGEST_SENTENCE_TOKENS = 48  # about what a person types
_SENTENCES_AN_EXAMPLE = 4  # drawn, since some are too long and not all share a word with another


@dataclass(frozen=True)
class Effect:
    samples: int
    values: dict[str, float]


@dataclass(frozen=True)
class Sentence:
    text: str
    encoding: Encoding
    words: list[int]  # positions of the words that are one token


Effects = Iterator[tuple[str, Effect]]


def effects(model: Model, data: HeldOut, samples: int) -> Effects:
    count, languages = min(samples, EXAMPLES), data.languages("text")
    pools = [_sentences(model, data, language, count * _SENTENCES_AN_EXAMPLE) for language in languages]
    sentences = evenly(pools, count)
    yield from _input_effects(model, sentences)
    yield from _cls_effects(model, sentences)
    if "mask" in model.heads:
        yield from _mask_effects(model, sentences)
    if "next_sentence" in model.heads:
        triples = evenly([data.triples(language, count) for language in languages], count)
        pairs = [
            (model.frame(*read_pair(model, first, stranger if number % 2 else successor)), number % 2 == 0)
            for number, (first, successor, stranger) in enumerate(shuffled(triples, "labels"))
        ]
        yield from _pair_effects(model, pairs)
    shared = evenly(map(_shared_words, pools), count)
    cosines = for_each(lambda use: word_meanings(model, *use).cosines[:, 0, 1].tolist(), shared)
    yield from _mean("word_meaning", map(_by_layer, cosines))


def _input_effects(model: Model, sentences: Sequence[Sentence]) -> Effects:
    read = [readings(model.tokenizer, sentence.text) for sentence in sentences]
    if read:
        tokens = {kind: sum(len(each[kind].tokens) for each in read) for kind in read[0]}
        unknown = {kind: sum(each[kind].unknown for each in read) / total for kind, total in tokens.items()}
        yield "vocabulary_length", Effect(len(read), {kind: total / len(read) for kind, total in tokens.items()})
        yield "vocabulary_unknown", Effect(len(read), unknown)
    padded = for_each(lambda sentence: pad(model, sentence.encoding), sentences)
    yield from _mean(
        "padding", ({"with_mask": fmean(each.with_mask), "without_mask": fmean(each.without_mask)} for each in padded)
    )


def _cls_effects(model: Model, sentences: Sequence[Sentence]) -> Effects:
    encodings = [sentence.encoding for sentence in sentences]
    mixed = shuffled(encodings, "partners")
    cosines = for_each(partial(cls.similarity_by_layer, model), mixed, [*mixed[1:], *mixed[:1]])
    yield from _mean("cls_similarity", map(_by_layer, cosines))
    shuffles = for_each(partial(cls.shuffle, model), encodings, range(len(encodings)))
    yield from _mean(
        "shuffle",
        (
            {"with_positions": each.with_positions[0], "without_positions": each.without_positions[0]}
            for each in shuffles
        ),
    )


def _mask_effects(model: Model, sentences: Sequence[Sentence]) -> Effects:
    def hits(sentence: Sentence, seed: int) -> tuple[dict[str, bool], dict[str, bool]]:
        slot = Random(seed).choice(sentence.words)
        truth = sentence.encoding.tokens[slot]
        shown = {name: check.guess for name, check in mask.fill_slot(model, sentence.encoding, slot, seed).items()}
        return _guessed(mask.hide_context(model, sentence.encoding, slot), truth), _guessed(shown, truth)

    found = for_each(hits, sentences, range(len(sentences)))
    yield from _mean("context", (by_side for by_side, _ in found))
    yield from _mean("slot", (by_stand_in for _, by_stand_in in found))


def _pair_effects(model: Model, pairs: Sequence[tuple[Encoding, bool]]) -> Effects:
    def by_change(pair: Encoding, follows: bool) -> dict[str, bool]:
        return {name: verdict.follows == follows for name, verdict in sep.tamper(model, pair).items()}

    def by_position(pair: Encoding, follows: bool) -> dict[str, float]:
        right = [(probability >= 0.5) == follows for probability in cls.verdict_by_position(model, pair)]
        at_words = [hit for hit, token in zip(right, pair.tokens, strict=True) if not token.is_structure]
        return {"cls": right[0], "words": fmean(at_words), "last": right[-1]}

    yield from _mean("separator", for_each(lambda pair: by_change(*pair), pairs))
    yield from _mean("position", for_each(lambda pair: by_position(*pair), pairs))


def _sentences(model: Model, data: HeldOut, language: str, count: int) -> list[Sentence]:
    """Short sentences that have a word to hide, and leave room for padding."""
    longest = min(_LONGEST_SENTENCE_TOKENS, model.max_tokens // 2)
    sentences = []
    for text in dict.fromkeys(" ".join(passage[0].split()) for passage in data.passages(language, count)):
        tokens = model.tokenizer.split(text)
        encoding = model.frame(Encoding(tuple(tokens)))
        alone = [group[0] for group in word_groups(encoding.tokens) if len(group) == 1]
        words = [at for at in alone if encoding.tokens[at].text.isalpha()]
        if words and 1 < len(tokens) <= longest:
            sentences.append(Sentence(text, encoding, words))
    return sentences


def _shared_words(sentences: Sequence[Sentence]) -> list[tuple[str, str]]:
    """Two sentences, one a line, and a word that both hold. Each word counts once, however common it is."""
    holders: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for sentence in sentences:
        for at in sentence.words:
            holders[sentence.encoding.tokens[at].text][sentence.text] = None
    return shuffled([("\n".join(islice(texts, 2)), word) for word, texts in holders.items() if len(texts) > 1], "words")


def _guessed(guesses: Mapping[str, mask.Guess], truth: Token) -> dict[str, bool]:
    return {name: guess.candidates[0].token == truth.text for name, guess in guesses.items()}


def _by_layer(values: Sequence[float]) -> dict[str, float]:
    return {str(layer): value for layer, value in enumerate(values)}


def _mean(name: str, examples: Iterable[Mapping[str, float]]) -> Effects:
    if rows := list(examples):
        yield name, Effect(len(rows), {key: fmean(row[key] for row in rows) for key in rows[0]})
