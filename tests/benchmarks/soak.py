"""A hundred clients for five minutes, each checking that its answers are its own."""

from functools import partial

import psutil
import pytest

from bertdemo.ui.widgets import percent
from tests.benchmarks.clients import crowd
from tests.benchmarks.measuring import arguments, bundled, print_table, words
from tests.serving import serving

CLIENTS, MINUTES = 100, 5


async def checked(pairs, client, turn):
    first, second, probability = pairs[turn % len(pairs)]
    if turn % 3 == 0:
        assert (await client.endpoint("next_sentence", [first, second]))["probability"] == pytest.approx(
            probability, abs=1e-4
        )
    elif turn % 3 == 1:
        html = await client.view("next", {"first": first, "second": second})
        assert first in html and any(percent(probability + error).strip("<>") in html for error in (-1e-4, 1e-4))
    else:
        text = words(10)
        html = await client.view("attention", {"text": text, "second": ""})
        assert all(f"{word} ({position})" in html for position, word in enumerate(text.split(), start=1))


def run():
    texts = [arguments("next_sentence", 12) for _ in range(200)]
    request = partial(checked, [(*pair, bundled().next_sentence(*pair).probability) for pair in texts])
    with serving() as server:
        process = psutil.Process(server.process.pid)

        def minute(number):
            rate, p95, refused = crowd(server.url, CLIENTS, 60, request)
            return [str(number), f"{rate:.0f}", f"{p95:.0f}", str(refused), f"{process.memory_info().rss / 1e6:.0f}"]

        header = ["minute", "requests a second", "p95, ms", "told “busy”", "memory, MB"]
        print_table(f"{CLIENTS} clients", header, map(minute, range(1, MINUTES + 1)))
        assert "Traceback" not in server.log(), server.log()[-2000:]
