import json

import pytest

ANIMALS = ["dog", "owls", "boats", "key", "shop", "cake"]


@pytest.fixture
def data(tmp_path):
    """A small data folder. Each English sentence names its document's animal and its own number."""
    folder = tmp_path / "data"
    stories = [" ".join(f"The {animal} left at {hour} today." for hour in range(1, 6)) for animal in ANIMALS]
    answered = {"text": ["the vase"], "answer_start": [25]}
    questions = [
        {"question": "Where is the key?", "context": "Owls hunt. The key is in the vase.", "answers": answered},
        {"question": "Who left?", "context": "The shop shut.", "answers": {"text": [], "answer_start": []}},
    ]
    files = {
        "text/en/dev/stories.txt": "\n\n".join(stories),
        "text/en/dev/sentences.txt": "We ate a very good cake.\n\nShe went to the bank.\n\n* * *\n",
        "text/en/train/stories.txt": "Never read.",
        "text/zh/dev/stories.txt": "潮水退了。我们去公园。\n\n今天天气很好。小林买了茶。",
        "qa/en/dev.jsonl": questions,
        "qa/en/dev-squad1.jsonl": questions[:1],
        "qa/zh/dev.jsonl": [{"question": "谁买了茶？", "context": "小林买了茶。", "answers": {"text": ["小林"]}}],
        "sentiment/en/dev.jsonl": [{"text": "Good.", "label": label} for label in ("positive",) * 3 + ("negative",)],
        "nli/en/dev.jsonl": [{"premise": "Owls hunt.", "hypothesis": "We walk.", "label": "neutral"}],
        "pos/en/dev.jsonl": [{"text": "Owls hunt.", "words": ["Owls", "hunt", "."], "tags": ["NOUN", "VERB", "PUNCT"]}],
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (folder / name).write_text(text, encoding="utf-8")
    return folder
