"""The HTTP endpoints: the Python methods, with their results as JSON."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

import gradio as gr
import numpy as np
from pydantic import RootModel, model_serializer

from bertdemo.errors import InputError
from bertdemo.tasks.attention import Attention
from bertdemo.tasks.classify import Classification
from bertdemo.tasks.fill_mask import FilledMasks
from bertdemo.tasks.result import Result
from bertdemo.tasks.tag import Tagging
from bertdemo.ui.gate import QUICK_CHARACTERS
from bertdemo.ui.visit import Site

ENDPOINTS = ("fill_mask", "next_sentence", "answer", "attention", "sentiment", "inference", "tag")
MOST_WEIGHTS = 1_000_000  # Gradio's queue answers nobody else while it writes them
_DECIMALS = 6

Fields = dict[str, Any]
Endpoint = Callable[..., Awaitable[Fields]]


class Api:
    """Gradio reads each method's signature and docstring for its clients."""

    def __init__(self, site: Site) -> None:
        self._model, self._gate = site.shelf.first, site.gate

    async def fill_mask(self, text: str, top_k: int = 5) -> dict:
        """Candidates for each [MASK] in the text."""
        return await self._call(self._model.fill_mask, _masks, text, top_k)

    async def next_sentence(self, first: str, second: str) -> dict:
        """The probability that the second sentence follows the first."""
        return await self._call(self._model.next_sentence, _named("probability", "label"), first, second)

    async def answer(self, question: str, context: str) -> dict:
        """The span of the context that answers the question. Its text is null for no answer."""
        return await self._call(self._model.answer, _named("text", "start", "end", "probability"), question, context)

    async def attention(self, text: str, second: str | None = None) -> dict:
        """The tokens, and weights of shape (layers, heads, tokens, tokens)."""
        return await self._call(self._model.attention, _weights, text, second)

    async def sentiment(self, text: str) -> dict:
        """One label for the text."""
        return await self._call(self._model.sentiment, _labelled, text)

    async def inference(self, premise: str, hypothesis: str) -> dict:
        """Entailment, neutral or contradiction."""
        return await self._call(self._model.inference, _labelled, premise, hypothesis)

    async def tag(self, text: str) -> dict:
        """A part of speech for each word."""
        return await self._call(self._model.tag, _words, text)

    async def _call[R: Result](
        self, task: Callable[..., R], fields: Callable[[R], Fields], *arguments: object
    ) -> Fields:
        def work() -> Fields:
            result = task(*arguments)
            return fields(result) | {"notices": result.notices}

        size = sum(len(argument) for argument in arguments if isinstance(argument, str))
        return await self._gate.run(work, quick=size <= QUICK_CHARACTERS)


def add_endpoints(site: Site) -> None:
    api = Api(site)
    for name in ENDPOINTS:
        # The gate does the limiting, for the page and these alike.
        gr.api(_for_queue(getattr(api, name)), api_name=name, concurrency_id="predictions", concurrency_limit=None)


def checked_arguments(endpoint: Endpoint, given: list[object] | Fields) -> list[object]:
    """Every argument in order, with the defaults filled in. The model checks their values."""
    signature = inspect.signature(endpoint)
    try:
        bound = signature.bind(**given) if isinstance(given, dict) else signature.bind(*given)
    except TypeError:
        names = ", ".join(
            name if parameter.default is parameter.empty else f"{name} (optional)"
            for name, parameter in signature.parameters.items()
        )
        raise InputError("{name} takes these arguments: {names}.", name=endpoint.__name__, names=names) from None
    bound.apply_defaults()
    for name, value in bound.arguments.items():
        # Gradio searches lists and objects for files to fetch.
        if isinstance(value, list | dict):
            raise InputError("{name} must be one value, not a list or an object.", name=name)
    return list(bound.args)


class _Array(RootModel[Any]):
    """Gradio's queue cannot write a bare array, and would search nested lists number by number."""

    @model_serializer
    def _as_lists(self) -> Any:
        return self.root.astype(float).round(_DECIMALS).tolist()


def _for_queue(endpoint: Endpoint) -> Endpoint:
    @wraps(endpoint)
    async def call(*arguments: object) -> Fields:
        try:
            fields = await endpoint(*arguments)
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from None
        return {name: _Array(value) if isinstance(value, np.ndarray) else value for name, value in fields.items()}

    return call


def _named(*names: str) -> Callable[[Result], Fields]:
    return lambda result: {name: getattr(result, name) for name in names}


def _labelled(result: Classification) -> Fields:
    return {"label": result.label, "probabilities": result.probabilities}


def _words(result: Tagging) -> Fields:
    return {"words": list(map(asdict, result.words))}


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
    return {"tokens": result.tokens, "weights": result.weights.round(_DECIMALS)}
