"""Each endpoint returns what the Python method does, by every route."""

import numpy as np
import pytest

PASSAGE = "🦉 Mira keeps the key in the vase. 昨天小林买了茶。Năm chiếc thuyền rời Huế."
INPUTS = {
    "fill_mask": {"text": "🦉 Owls [MASK] at [MASK].", "top_k": 3},
    "next_sentence": {"first": "潮水退了。", "second": "Five boats left."},
    "answer": {"question": "Where is the key?", "context": PASSAGE},
    "attention": {"text": "The dog bit the dog.", "second": "Hôm nay tôi rất khỏe."},
    "sentiment": {"text": "We ate a very good cake."},
    "inference": {"premise": "The shop shut.", "hypothesis": "The shop is open."},
    "tag": {"text": PASSAGE},
}


def assert_same(sent, result):
    """Every field of the JSON equals the attribute of that name."""
    if isinstance(result, np.ndarray):
        np.testing.assert_allclose(np.array(sent), result, atol=1e-5)
    elif isinstance(result, float | dict):
        assert sent == pytest.approx(result, abs=1e-5)
    elif isinstance(sent, dict):
        for name, value in sent.items():
            assert_same(value, getattr(result, name))
    elif isinstance(sent, list):
        for value, expected in zip(sent, result, strict=True):
            assert_same(value, expected)
    else:
        assert sent == result


@pytest.mark.parametrize("name", INPUTS)
def test_every_route_gives_the_python_values(name, caller, client, bundled):
    arguments = INPUTS[name]
    expected = getattr(bundled, name)(**arguments)
    assert_same(caller.direct(name, *arguments.values()), expected)
    assert_same(caller.queued(name, *arguments.values()), expected)
    assert_same(caller.by_keyword(name, **arguments), expected)
    assert_same(client.predict(*arguments.values(), api_name=f"/{name}"), expected)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("fill_mask", {"masks"}),
        ("next_sentence", {"probability", "label"}),
        ("answer", {"text", "start", "end", "probability"}),
        ("attention", {"tokens", "weights"}),
        ("sentiment", {"label", "probabilities"}),
        ("inference", {"label", "probabilities"}),
        ("tag", {"words"}),
    ],
)
def test_the_documented_fields_are_there(name, fields, call):
    assert set(call(name, *INPUTS[name].values())) == fields | {"notices"}


@pytest.mark.parametrize("name", ["fill_mask", "attention"])
def test_optional_arguments_may_be_left_out(name, caller, client, bundled):
    text = "Owls hunt at [MASK]."
    expected = getattr(bundled, name)(text)
    assert_same(caller.direct(name, text), expected)
    assert_same(caller.queued(name, text), expected)
    assert_same(caller.by_keyword(name, text=text), expected)
    assert_same(client.predict(text, api_name=f"/{name}"), expected)


def test_a_long_text_is_cut_and_the_result_says_so(call, bundled):
    text = "good " * (bundled.max_tokens + 10)
    result = call("sentiment", text)
    assert result["notices"]
    assert_same(result, bundled.sentiment(text))


def test_clients_see_these_endpoints_and_no_others(client):
    endpoints = client.view_api(return_format="dict")["named_endpoints"]
    seen = {name: [each["parameter_name"] for each in entry["parameters"]] for name, entry in endpoints.items()}
    assert seen == {f"/{name}": list(arguments) for name, arguments in INPUTS.items()}
