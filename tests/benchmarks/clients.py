"""Many visitors at once, over raw HTTP."""

import asyncio
import json
import time
from itertools import count
from statistics import quantiles

import aiohttp


class Busy(Exception):
    pass


class Client:
    def __init__(self, session, url, name):
        self.session, self.url, self.name = session, f"{url}/gradio_api", name

    async def endpoint(self, task, values):
        body = {"data": values, "session_hash": self.name}
        async with self.session.post(f"{self.url}/call/{task}", json=body) as response:
            if response.status == 503:
                raise Busy
            event = (await response.json())["event_id"]
        async with self.session.get(f"{self.url}/call/{task}/{event}") as response:
            *_, outcome, data = (await response.text()).strip().split("\n")
        if "busy" in data and outcome == "event: error":
            raise Busy
        assert outcome == "event: complete", data
        return json.loads(data.removeprefix("data: "))[0]

    async def one_step(self, task, values):
        async with self.session.post(f"{self.url}/run/{task}", json={"data": values}) as response:
            if response.status == 503:
                raise Busy
            return (await response.json())["data"][0]

    async def view(self, name, inputs, **more):
        """What the page itself sends. Every view's component answers for all of them."""
        body = {
            "session_hash": self.name,
            "component_id": 1,
            "fn_name": "ask",
            "data": {"view": name, "inputs": inputs, **more},
        }
        async with self.session.post(f"{self.url}/component_server/", json=body) as response:
            reply = await response.json()
        if reply.get("retry"):
            raise Busy
        return reply["html"]


def crowd(url, clients, seconds, request):
    """Each client repeats `request(client, turn)`. Return requests a second, the p95 in ms, and the refusals."""
    times, refusals = [], []

    async def visit(client, first_turn):
        for turn in count(first_turn):
            if (sent := time.perf_counter()) > start + seconds:
                return
            try:
                await request(client, turn)
                times.append(time.perf_counter() - sent)
            except Busy:
                refusals.append(turn)
                await asyncio.sleep(1)

    async def visit_all():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(visit(Client(session, url, f"client{number}"), number) for number in range(clients)))

    start = time.perf_counter()
    asyncio.run(visit_all())
    return len(times) / (time.perf_counter() - start), 1000 * quantiles(times, n=20)[-1], len(refusals)
