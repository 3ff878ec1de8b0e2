"""What holds for every task."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertdemo import InputError
from bertdemo.model.heads import Network
from bertdemo.tasks.bert import Bert

FIELDS = {
    "fill_mask": ["text"],
    "next_sentence": ["first sentence", "second sentence"],
    "answer": ["question", "passage"],
    "attention": ["text"],
    "sentiment": ["text"],
    "inference": ["premise", "hypothesis"],
    "tag": ["text"],
}


def ask(bert, task, text):
    return getattr(bert, task)(*[text] * len(FIELDS[task]))


@pytest.mark.parametrize(("task", "field"), [(task, field) for task, fields in FIELDS.items() for field in fields])
@pytest.mark.parametrize(("bad", "said"), [(" ", "is empty"), (7, "must be text"), ("\x00", "has a broken character")])
def test_a_refusal_names_the_field(tiny, task, field, bad, said):
    with pytest.raises(InputError, match=f"The {field} {said}"):
        getattr(tiny, task)(*(bad if name == field else "Owls [MASK]." for name in FIELDS[task]))


@pytest.mark.parametrize("task", [task for task in FIELDS if task != "attention"])
def test_a_missing_head_is_said_and_never_guessed(tiny, task):
    bare = Bert(Network(replace(tiny.network.config, heads={})), tiny.tokenizer)
    with pytest.raises(InputError, match=r"This model has no .+ head"):
        ask(bare, task, "Owls [MASK].")


@settings(max_examples=30)
@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=12))
def test_any_text_gives_a_result_that_prints(tiny, text):
    for task in FIELDS:
        assert repr(ask(tiny, task, f"{text} a [MASK]{text}"))


@pytest.mark.parametrize("markup", ["<img src=x onerror=alert(1)>", "${1+1} {{this}} {0}", r"C:\users"])
def test_markup_is_plain_text(tiny, markup):
    assert "".join(word.text for word in tiny.tag(markup).words).replace(" ", "") == markup.replace(" ", "")


def test_threads_get_the_results_that_they_would_get_alone(tiny):
    def everything(number):
        text = f"Owls {'very ' * number}[MASK] 潮水 {number}."
        return (
            [ask(tiny, task, text) for task in ("fill_mask", "next_sentence", "sentiment", "inference", "tag")],
            ask(tiny, "answer", text).candidates,
            tiny.attention(text).weights.tobytes(),
        )

    alone = list(map(everything, range(8)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(everything, [*range(8)] * 3)) == alone * 3


def test_importing_and_loading_bring_in_nothing_heavy_that_is_not_needed(tiny_folder):
    script = (
        "import sys, bertdemo; assert 'torch' not in sys.modules;"
        "bertdemo.load(sys.argv[1]).fill_mask('Owls [MASK].'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, tiny_folder], check=True, capture_output=True, text=True)
    assert not {"gradio", "plotly", "transformers", "huggingface_hub", "torch._dynamo"} & set(loaded.stdout.split())
