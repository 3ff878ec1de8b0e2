"""Bad input gets a clear refusal. The `caller` fixture checks that the log stays clean and the server goes on."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from gradio_client.exceptions import AppError

from bertdemo.text import limits
from bertdemo.ui.api import ENDPOINTS, MOST_WEIGHTS
from bertdemo.ui.gate import MOST_WAITING, QUICK_CHARACTERS
from bertdemo.ui.server import MOST_REQUEST_BYTES

TEXT = "Owls hunt at [MASK]."
TEXT_ARGUMENTS = dict.fromkeys(ENDPOINTS, 2) | {"fill_mask": 1, "sentiment": 1, "tag": 1}
BAD_TEXTS = [
    (7, "must be text"),
    (True, "must be text"),
    (["a"], "not a list"),
    ({"path": "app.py", "meta": {"_type": "gradio.FileData"}}, "not a list or an object"),
    ("a\x00b", r"U\+0000"),
    ("a\ud800b", r"U\+D800"),
    ("a" * (limits.MAX_PASSAGE_CHARACTERS + 1), "The limit is"),
    ("a " * 5 * limits.MAX_PASSAGE_CHARACTERS, "The limit is"),
]


@pytest.mark.parametrize("name", ENDPOINTS)
def test_each_text_argument_is_checked(name, call, refused):
    count = TEXT_ARGUMENTS[name]
    for place in range(count):
        for bad, cause in BAD_TEXTS:
            start = time.monotonic()
            with refused(cause):
                call(name, *(bad if each == place else TEXT for each in range(count)))
            assert time.monotonic() - start < 5


@pytest.mark.parametrize("name", ENDPOINTS)
def test_missing_text_is_refused(name, call, refused):
    others = [TEXT] * (TEXT_ARGUMENTS[name] - 1)
    with refused("must be text"):
        call(name, None, *others)
    with refused("is empty"):
        call(name, " \u200b", *others)


@pytest.mark.parametrize("name", ENDPOINTS)
def test_too_few_or_too_many_arguments(name, call, refused):
    for count in (0, 3):
        with refused(f"{name} takes these arguments"):
            call(name, *[TEXT] * count)


@pytest.mark.parametrize("arguments", [{}, {"top_k": 2}, {"text": TEXT, "topk": 2}])
def test_wrong_keywords(arguments, caller, refused):
    with refused(r"fill_mask takes these arguments: text, top_k \(optional\)"):
        caller.by_keyword("fill_mask", **arguments)


def test_top_k_out_of_range(call, refused):
    for top_k in (0, -1, limits.MAX_CANDIDATES + 1, 2.5, 10**30, float("nan"), float("inf"), "5", True, None):
        with refused("top_k must be a whole number"):
            call("fill_mask", TEXT, top_k)
    assert len(call("fill_mask", TEXT, limits.MAX_CANDIDATES)["masks"][0]["candidates"]) == limits.MAX_CANDIDATES


@pytest.mark.parametrize(
    ("name", "arguments", "limit"),
    [
        ("sentiment", ["a" * (limits.MAX_CHARACTERS + 1)], limits.MAX_CHARACTERS),
        ("fill_mask", ["[MASK] " * (limits.MAX_MASKS + 1)], limits.MAX_MASKS),
        ("answer", ["a " * (limits.MAX_QUESTION_TOKENS + 1), TEXT], limits.MAX_QUESTION_TOKENS),
        ("answer", ["Who?", "a " * (limits.MAX_PASSAGE_TOKENS + 1)], limits.MAX_PASSAGE_TOKENS),
    ],
    ids=["characters", "masks", "question", "passage"],
)
def test_just_past_each_limit(name, arguments, limit, call, refused):
    with refused(f"{limit:,}"):
        call(name, *arguments)


def test_attention_up_to_its_limit_and_past_it(caller, refused, bundled):
    shape = bundled.network.config.shape
    limit = int((MOST_WEIGHTS / shape.layers / shape.attention_heads) ** 0.5)
    assert len(caller.direct("attention", "a " * (limit - 2))["weights"][-1][-1]) == limit
    with refused(f"{limit} tokens at most"):
        caller.direct("attention", "a " * (limit - 1))


@pytest.mark.parametrize("route", ["api", "call"])
def test_a_request_past_the_size_limit(route, caller):
    assert caller.post(f"{route}/tag", {"data": ["a" * MOST_REQUEST_BYTES]}).status_code == 413


@pytest.mark.parametrize("path", ["api/tag", "run/tag", "call/tag", "call/v2/tag", "queue/join"])
@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff", b"[]", b"{}", b'{"data": "\\ud800"}', b"[" * 100_000],
    ids=["empty", "cut", "not text", "list", "no data", "data not a list", "deep"],
)
def test_a_malformed_body(path, body, caller):
    response = caller.http.post(f"/gradio_api/{path}", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert response.json()


def test_an_unknown_endpoint(call, refused):
    with refused("no such endpoint. Choose from fill_mask"):
        call("translate", TEXT)


def test_calls_by_number_are_checked_too(caller):
    numbers = {each["api_name"]: each["id"] for each in caller.http.get("/config").json()["dependencies"]}
    for number, cause in [(numbers["tag"], "tag takes these arguments"), (999, "no such"), ([], "no such")]:
        response = caller.post("queue/join", {"data": [], "fn_index": number, "session_hash": "test"})
        assert response.status_code == 400
        assert cause in response.json()["error"]


def test_gradio_client_raises_the_message(client, caller):
    with pytest.raises(AppError, match=r"Type \[MASK\] where"):
        client.predict("No mask here.", api_name="/fill_mask")


def test_markup_stays_text(caller, refused):
    assert "".join(word["text"] for word in caller.direct("tag", "<b>owl</b>")["words"]) == "<b>owl</b>"
    for path, body in [("api/<b>", {"data": []}), ("call/v2/tag", {"<b>": 1}), ("api/fill_mask", {"data": ["<b>"]})]:
        response = caller.post(path, body)
        assert response.status_code == 400
        assert response.headers["content-type"] == "application/json"
        assert "<b>" not in response.text


def test_a_full_line_says_busy_and_short_questions_still_pass(caller, refused):
    # The longest passage holds the slow lane, and cheap requests that count as long fill the line behind it.
    passage, padded = "a " * limits.MAX_PASSAGE_TOKENS, "good" + " " * QUICK_CHARACTERS
    with ThreadPoolExecutor(MOST_WAITING + 1) as pool:
        blocker = pool.submit(caller.direct, "answer", "Who?", passage)
        time.sleep(0.1)
        sent = [pool.submit(caller.post, "api/sentiment", {"data": [padded]}) for _ in range(MOST_WAITING)]
        busy = next(each.result() for each in as_completed(sent) if each.result().status_code == 503)
        assert "busy" in busy.json()["error"]
        with refused("busy"):
            caller.queued("sentiment", padded)
        assert caller.direct("sentiment", "good")["label"]
        assert not blocker.done()
    assert blocker.result()["notices"]
    assert sorted(each.result().status_code for each in sent) == [200] * (MOST_WAITING - 1) + [503]
