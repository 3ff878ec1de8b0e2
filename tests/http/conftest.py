"""One server on the bundled model for every HTTP test, and each way to call it."""

import json

import httpx
import pytest
from gradio_client import Client

from tests.serving import serving


class Refused(Exception):
    pass


class Caller:
    """Each method takes an endpoint's name and arguments, and returns its result or raises `Refused`."""

    def __init__(self, http):
        self.http = http

    def post(self, path, body):
        # json.dumps escapes a lone surrogate, which httpx cannot encode.
        return self.http.post(
            f"/gradio_api/{path}", content=json.dumps(body), headers={"Content-Type": "application/json"}
        )

    def direct(self, name, *arguments):
        return self._accepted(f"api/{name}", {"data": arguments})["data"][0]

    def queued(self, name, *arguments):
        return self._collect(name, self._accepted(f"call/{name}", {"data": arguments}))

    def by_keyword(self, name, **arguments):
        return self._collect(name, self._accepted(f"call/v2/{name}", arguments))

    def _accepted(self, path, body):
        response = self.post(path, body)
        if response.status_code == 400:
            assert response.headers["content-type"] == "application/json"
            raise Refused(response.json()["error"])
        return response.raise_for_status().json()

    def _collect(self, name, ticket):
        stream = self.http.get(f"/gradio_api/call/{name}/{ticket['event_id']}").text
        event, data = stream.strip().split("\n")[-2:]
        data = json.loads(data.removeprefix("data: "))
        if event == "event: error":
            raise Refused(data["error"])
        return data[0]


@pytest.fixture(scope="session")
def api_server():
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def http(api_server):
    with httpx.Client(base_url=api_server.url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def caller(api_server, http):
    """Whatever a test sends, the server logs nothing about it and goes on."""
    caller, logged = Caller(http), len(api_server.log())
    yield caller
    assert caller.direct("sentiment", "Still here.")["label"]
    assert api_server.log()[logged:] == ""


@pytest.fixture(params=["direct", "queued"])
def call(request, caller):
    return getattr(caller, request.param)


@pytest.fixture
def refused():
    return lambda cause: pytest.raises(Refused, match=cause)


@pytest.fixture(scope="session")
def client(api_server):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_ANALYTICS_ENABLED", "False")  # the argument alone does not stop the telemetry
        client = Client(api_server.url, verbose=False, analytics_enabled=False)
    yield client
    client.close()
