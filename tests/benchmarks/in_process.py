"""The Python methods."""

from functools import partial

import bertdemo
from bertdemo.paths import BUNDLED_MODEL
from tests.benchmarks.baseline import BERT_BASE, Baseline
from tests.benchmarks.measuring import (
    LENGTHS,
    REPEATS,
    TASKS,
    arguments,
    bundled,
    by_length,
    medians,
    milliseconds,
    print_table,
    ratios,
)


def times(task, *models):
    """For each model, its median at each length."""

    def call(model, values):
        result = getattr(model, task)(*values)
        return getattr(result, "weights", None)  # ours are worked out when they are first read

    timers = [partial(milliseconds, call, model) for model in models]
    return zip(*(medians(timers, partial(arguments, task, length), REPEATS[length]) for length in LENGTHS), strict=True)


def run():
    baseline, same_weights, bert_base = (
        Baseline(),
        Baseline(str(BUNDLED_MODEL), str(BUNDLED_MODEL)),
        bertdemo.load(BERT_BASE),
    )
    rows = []
    for task in TASKS:
        ours, theirs, same, *published = times(
            task, bundled(), baseline, same_weights, *[bert_base] * (task != "answer")
        )
        rows.append(
            [
                task,
                by_length(ours),
                by_length(theirs),
                ratios(theirs, ours),
                ratios(same, ours),
                ratios(theirs, *published) if published else "",
            ]
        )
    rows += [[task, by_length(*times(task, bundled())), "", "", "", ""] for task in ("sentiment", "inference", "tag")]
    header = [
        "method",
        "ours, ms",
        "baseline, ms",
        "× baseline",
        "× `transformers`, our weights",
        "× `transformers`, BERT-base",
    ]
    print_table("In process, at 12 / 128 / 400 tokens", header, rows)
