"""How well a model answers questions, and whether it knows when not to."""

from collections.abc import Sequence
from dataclasses import replace

from bertdemo.errors import InputError
from bertdemo.evaluation.held_out import HeldOut, shuffled
from bertdemo.evaluation.parallel import for_each
from bertdemo.evaluation.score import Scores, scored
from bertdemo.evaluation.squad import f1
from bertdemo.tasks.answer import Answer, answer
from bertdemo.tasks.model import Model
from bertdemo.training.questions import answer_sentences
from bertdemo.training.records import Question, read_records

_SAMPLES_A_SIDE_SCORE = 4  # passages are long, so all but the two SQuAD scores take a quarter of the samples


def answer_scores(model: Model, data: HeldOut, samples: int) -> Scores:
    fewer = max(1, samples // _SAMPLES_A_SIDE_SCORE)
    if file := data.file("qa", "en", "dev-squad1"):
        yield from scored("squad1_f1", best_span_f1(model, shuffled(read_records(file), file.name)[:samples], "en"))
    for language in data.languages("qa"):
        if not (file := data.file("qa", language)):
            continue
        records = read_records(file)
        questions = shuffled(records, file.name)
        answerable = [question for question in questions if question.answers][:fewer]
        if language != "en":
            yield from scored(f"answer_{language}_f1", best_span_f1(model, answerable, language))
            continue
        replies = replies_to(model, questions[:samples])
        yield from scored("squad2_f1", [f1(said.text, asked.answers) if said else 0 for asked, said in replies])
        yield from scored("squad2_answered", [_answered(said) for asked, said in replies if asked.answers])
        shortened = replies_to(model, list(map(with_one_sentence, answerable)))
        yield from scored("short_passage_answered", [_answered(said) for _, said in shortened])
        strays = replies_to(model, shuffled(unrelated(records), file.name)[:fewer])
        yield from scored("unrelated_no_answer", [said is not None and said.text is None for _, said in strays])


def reply(model: Model, question: Question) -> Answer | None:
    """None where the app would refuse the input as too long, which counts as a mistake."""
    try:
        return answer(model, question.question, question.context)
    except InputError:
        return None


def replies_to(model: Model, questions: Sequence[Question]) -> list[tuple[Question, Answer | None]]:
    return for_each(lambda question: (question, reply(model, question)), questions)


def best_span_f1(model: Model, questions: Sequence[Question], language: str) -> list[float]:
    """With "no answer" off."""
    replies = replies_to(model, questions)
    return [f1(said.candidates[0].text, asked.answers, language) if said else 0 for asked, said in replies]


def unrelated(questions: Sequence[Question]) -> list[Question]:
    """Give each question the passage from half a file away. SQuAD keeps an article's questions together."""
    half = len(questions) // 2
    return [
        Question(question.question, far.context, [], None)
        for question, far in zip(questions, [*questions[half:], *questions[:half]], strict=True)
        if question.answers and far.context != question.context
    ]


def with_one_sentence(question: Question) -> Question:
    """Cut the passage to the sentence that holds the answer."""
    start, end = answer_sentences(question)
    first, last = question.span or (start, end)
    return replace(question, context=question.context[start:end], span=(first - start, last - start))


def _answered(said: Answer | None) -> bool:
    return said is not None and said.text is not None
