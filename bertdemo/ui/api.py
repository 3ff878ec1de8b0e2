"""The HTTP endpoints: the Python methods, with their results as JSON."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

import gradio as gr

from bertdemo.errors import InputError
from bertdemo.tasks.attention import Attention
from bertdemo.tasks.classify import Classification
from bertdemo.tasks.fill_mask import FilledMasks
from bertdemo.tasks.result import Result
from bertdemo.ui.gate import QUICK_CHARACTERS
from bertdemo.ui.visit import Site

MOST_WEIGHTS = 3_200_000  # 258 tokens on the bundled model, and about 25 MB of JSON

Fields = dict[str, Any]
R = TypeVar("R", bound=Result)


def add_endpoints(site: Site) -> None:
    model = site.shelf.first

    async def call(task: Callable[..., R], fields: Callable[[R], Fields], *arguments: object) -> Fields:
        def work() -> Fields:
            result = task(*arguments)
            return fields(result) | {"notices": result.notices}

        size = sum(len(argument) for argument in arguments if isinstance(argument, str))
        try:
            return await site.gate.run(work, quick=size <= QUICK_CHARACTERS)
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from None

    async def fill_mask(text: str, top_k: int = 5) -> dict:
        """Candidates for each [MASK] in the text."""
        return await call(model.fill_mask, _masks, text, top_k)

    async def next_sentence(first: str, second: str) -> dict:
        """The probability that the second sentence follows the first."""
        return await call(model.next_sentence, _named("probability", "label"), first, second)

    async def answer(question: str, context: str) -> dict:
        """The span of the context that answers the question. Its text is null for no answer."""
        return await call(model.answer, _named("text", "start", "end", "probability"), question, context)

    async def attention(text: str, second: str | None = None) -> dict:
        """The tokens, and weights of shape (layers, heads, tokens, tokens)."""
        return await call(model.attention, _weights, text, second)

    async def sentiment(text: str) -> dict:
        """One label for the text."""
        return await call(model.sentiment, _labelled, text)

    async def inference(premise: str, hypothesis: str) -> dict:
        """Entailment, neutral or contradiction."""
        return await call(model.inference, _labelled, premise, hypothesis)

    async def tag(text: str) -> dict:
        """A part of speech for each word."""
        return await call(model.tag, lambda result: {"words": list(map(asdict, result.words))}, text)

    for endpoint in (fill_mask, next_sentence, answer, attention, sentiment, inference, tag):
        # The gate does the limiting, for the page and these alike.
        gr.api(endpoint, api_name=endpoint.__name__, concurrency_id="predictions", concurrency_limit=None)


def _named(*names: str) -> Callable[[Result], Fields]:
    return lambda result: {name: getattr(result, name) for name in names}


def _labelled(result: Classification) -> Fields:
    return {"label": result.label, "probabilities": result.probabilities}


def _masks(result: FilledMasks) -> Fields:
    return {
        "masks": [
            {"start": mask.start, "end": mask.end, "candidates": list(map(asdict, mask.candidates))}
            for mask in result.masks
        ]
    }


def _weights(result: Attention) -> Fields:
    layers, heads, tokens, _ = result.queries.shape
    if tokens > (limit := int((MOST_WEIGHTS / layers / heads) ** 0.5)):
        raise InputError(
            "Over HTTP, attention takes {limit} tokens at most, and this input has {count}.", limit=limit, count=tokens
        )
    return {"tokens": result.tokens, "weights": result.weights.round(6)}
