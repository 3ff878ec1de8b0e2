"""Start-up, the endpoints, and thirty clients at once."""

import asyncio
import time
from statistics import median

import aiohttp
import psutil

from tests.benchmarks.clients import Client, crowd
from tests.benchmarks.in_browser import OUR_TABS
from tests.benchmarks.measuring import LENGTHS, REPEATS, TASKS, arguments, by_length, print_table
from tests.serving import running, serving

CLIENTS, SECONDS, STARTS = 30, 12, 3
LONGEST_ATTENTION = 128


async def mixed_endpoints(client, turn, extras=None):
    task = TASKS[turn % len(TASKS)]
    await client.endpoint(task, [*arguments(task, 12), *(extras or {}).get(task, [])])


async def mixed_one_step(client, turn):
    task = TASKS[turn % len(TASKS)]
    await client.one_step(task, arguments(task, 12))


async def mixed_views(client, turn):
    task = TASKS[turn % len(TASKS)]
    tab, names = OUR_TABS[task]
    await client.view(tab, dict(zip(names, arguments(task, 12), strict=True)))


def run():
    def baseline():
        return running("-m", "tests.benchmarks.baseline_app")

    starts = [[seconds_to_start(start) for start in (serving, baseline)] for _ in range(STARTS)]
    ours, theirs = (median(times) for times in zip(*starts, strict=True))
    print(f"\nStart to first page: {ours:.1f} s, against {theirs:.1f} s ({ours / theirs:.2f}).")

    with baseline() as server:
        rows = [
            loaded("baseline, queue", server, lambda client, turn: mixed_endpoints(client, turn, {"attention": [0, 0]}))
        ]
    with serving() as server:
        routes = {"ours, queue": mixed_endpoints, "ours, one request": mixed_one_step, "ours, page": mixed_views}
        rows += [loaded(title, server, request) for title, request in routes.items()]
        print_table(
            f"{CLIENTS} clients, four tasks, 12 tokens",
            ["", "requests a second", "p95, ms", "refused", "memory, MB"],
            rows,
        )
        print_table("One HTTP client, at 12 / 128 / 400 tokens", ["endpoint", "ms"], asyncio.run(endpoints(server.url)))
        asyncio.run(start_two_runs(server.url))
        _, p95, _ = crowd(server.url, 5, SECONDS, mixed_views)
        print(f"\nFive clients while two training runs are going: p95 {p95:.0f} ms.")


def seconds_to_start(start):
    began = time.perf_counter()
    with start():
        return time.perf_counter() - began


def loaded(title, server, request):
    process, memory = psutil.Process(server.process.pid), []

    async def watched(client, turn):
        await request(client, turn)
        memory.append(process.memory_info().rss)

    crowd(server.url, len(TASKS), 1, watched)
    rate, p95, refused = crowd(server.url, CLIENTS, SECONDS, watched)
    return [title, f"{rate:.0f}", f"{p95:.0f}", str(refused), f"{max(memory) / 1e6:.0f}"]


async def endpoints(url):
    async def time_one(task, length):
        values, start = arguments(task, length), time.perf_counter()
        await client.one_step(task, values)
        return 1000 * (time.perf_counter() - start)

    rows = []
    async with aiohttp.ClientSession() as session:
        client = Client(session, url, "one")
        for task in (*TASKS, "sentiment", "inference", "tag"):
            lengths = [length for length in LENGTHS if task != "attention" or length <= LONGEST_ATTENTION]
            rows.append(
                [
                    task,
                    by_length(
                        [median([await time_one(task, length) for _ in range(REPEATS[length])]) for length in lengths]
                    ),
                ]
            )
    return rows


async def start_two_runs(url):
    async with aiohttp.ClientSession() as session:
        for name in ("first", "second"):
            await Client(session, url, name).view("training", {"part": "learn"}, action="start")
    await asyncio.sleep(4)  # until they have imported torch
