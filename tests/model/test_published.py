"""Published BERTs against `transformers`. These download about 2.5 GB: `pytest -m hub -s`."""

import pytest
import transformers

import bertdemo
from bertdemo.tasks.next_sentence import read_pair

pytestmark = pytest.mark.hub

PAIR = "Mira's giraffe left Paris on Monday. 潮水退了。", "Năm chiếc thuyền rời Huế, and the CAFÉ shut."
PRE_TRAINED = "BertForPreTraining", ["mask", "next_sentence"]


@pytest.mark.parametrize(
    ("name", "architecture", "heads"),
    [
        ("google-bert/bert-base-uncased", *PRE_TRAINED),
        ("google-bert/bert-base-cased", *PRE_TRAINED),
        ("google-bert/bert-base-chinese", *PRE_TRAINED),
        ("google-bert/bert-base-multilingual-cased", *PRE_TRAINED),
        ("dslim/bert-base-NER", "BertForTokenClassification", ["tag"]),
        ("sentence-transformers/all-MiniLM-L6-v2", "BertModel", []),
    ],
)
def test_a_published_model_matches_with_its_own_tokenizer_and_labels(differences, name, architecture, heads):
    ours = bertdemo.load(name)
    theirs = getattr(transformers, architecture).from_pretrained(ours.folder, attn_implementation="eager")
    encoding = ours.frame(*read_pair(ours, *PAIR))
    inputs = transformers.AutoTokenizer.from_pretrained(ours.folder)(*PAIR)
    assert (encoding.ids, encoding.segments) == (inputs["input_ids"], inputs["token_type_ids"])
    assert list(ours.heads) == heads
    if "tag" in heads:
        assert dict(enumerate(ours.head("tag").labels)) == theirs.config.id2label

    found = differences(ours, theirs, encoding)
    largest = {
        part: max(found[key] for key in found if key.startswith(part)) for part in ("hidden", "attention", *heads)
    }
    print(name, len(encoding), "tokens:", ", ".join(f"{part} {value:.1e}" for part, value in largest.items()))
    assert max(largest.values()) < 1e-4, largest
