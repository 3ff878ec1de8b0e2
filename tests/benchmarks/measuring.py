"""Varied inputs, medians, and tables."""

import time
from functools import cache
from random import Random
from statistics import median

import bertdemo
from bertdemo.paths import SAMPLES

LENGTHS = (12, 128, 400)
REPEATS = {12: 15, 128: 7, 400: 5}
TASKS = ("fill_mask", "next_sentence", "attention", "answer")

_random = Random(0)


@cache
def bundled():
    return bertdemo.load()


@cache
def _words():
    words = {
        word for word in (SAMPLES / "en.txt").read_text(encoding="utf-8").split() if word.isalpha() and word.islower()
    }
    return sorted(word for word in words if len(bundled().tokenizer.split(word)) == 1)


def words(count):
    """New text every time, so that no cache answers. Each word is one token."""
    return " ".join(_random.choices(_words(), k=count))


def passage(count):
    """Sentences of 8 to 30 tokens, as in an encyclopedia."""
    size = _random.randint(8, 30)
    return f"{words(count - 1)}." if count < size + 2 else f"{words(size - 1)}. {passage(count - size)}"


def arguments(task, tokens):
    """Texts that make an input of `tokens` tokens, special ones included."""
    half = (tokens - 3) // 2
    if task == "fill_mask":
        return (f"{words(half)} [MASK] {words(tokens - 4 - half)}.",)
    if task in ("next_sentence", "inference"):
        return words(half), words(tokens - 3 - half)
    if task == "answer":
        return f"where is {words(1)}?", passage(tokens - 7)
    return (words(tokens - 2),)


def milliseconds(work, *values):
    start = time.perf_counter()
    work(*values)
    return 1000 * (time.perf_counter() - start)


def medians(timers, make_input, repeats):
    """The timers take turns on each input, after one round to warm up. Each returns its own time."""
    rounds = [[timer(values) for timer in timers] for values in (make_input() for _ in range(repeats + 1))]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def print_table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def by_length(values, shape=".0f"):
    return " / ".join(format(value, shape) for value in values)


def ratios(theirs, ours):
    return by_length((slow / fast for slow, fast in zip(theirs, ours, strict=True)), ".1f")
