"""Whether a model tells a sentence's successor from a stranger, and a pair from its swap."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bertdemo.evaluation.held_out import HeldOut, Triple
from bertdemo.evaluation.parallel import for_each
from bertdemo.evaluation.reference import References
from bertdemo.evaluation.score import Scores, compared, scored
from bertdemo.tasks.model import Model
from bertdemo.tasks.next_sentence import Verdict, next_sentence

_REFERENCE_TRIPLES = 50  # a language: BERT-base is seven times slower


class Outcomes(NamedTuple):
    """Named as the scores are. Each triple gives two verdicts and one order."""

    next_sentence: list[bool]
    order: list[bool]


def pair_scores(model: Model, data: HeldOut, samples: int, references: References) -> Scores:
    languages = data.languages("text")
    ours, theirs = {}, {}
    for language in languages:
        triples = data.triples(language, max(1, samples // 2 // len(languages)))
        ours[language] = judged(model, triples)
        if language in references:
            theirs[language] = judged(references[language], triples[:_REFERENCE_TRIPLES])
    for kind, name in enumerate(Outcomes._fields):
        for suffix, pooled in {"": languages, **{f"_{language}": [language] for language in languages}}.items():
            shared = [language for language in pooled if language in theirs]
            comparison = compared(
                ", ".join(dict.fromkeys(references[language].name for language in shared)),
                _joined(theirs[language][kind] for language in shared),
                _joined(ours[language][kind][: len(theirs[language][kind])] for language in shared),
            )
            yield from scored(name + suffix, _joined(ours[language][kind] for language in pooled), comparison)


def judged(model: Model, triples: Sequence[Triple]) -> Outcomes:
    def verdicts(triple: Triple) -> list[Verdict]:
        first, successor, stranger = triple
        return [next_sentence(model, *pair) for pair in ((first, successor), (first, stranger), (successor, first))]

    outcomes = Outcomes([], [])
    for true, false, swapped in for_each(verdicts, triples):
        outcomes.next_sentence.extend([true.follows, not false.follows])
        outcomes.order.append(true.probability > swapped.probability)
    return outcomes


def _joined(parts: Iterable[list[bool]]) -> list[bool]:
    return [outcome for part in parts for outcome in part]
