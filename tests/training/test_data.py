import pytest

from bertdemo import InputError
from bertdemo.model.config import Head
from bertdemo.training.data import gather, grouped, read_group, read_source
from bertdemo.training.dataset import StageDataset, shares
from bertdemo.training.files import find_files
from bertdemo.training.notes import notes
from bertdemo.training.recipes import Stage


@pytest.fixture
def labelled(write, tokenizer):
    def labelled(labels, name="rows.jsonl"):
        rows = [{"text": f"the dog{' ran' * number}", "label": label} for number, label in enumerate(labels)]
        return read_source(write(name, rows), tokenizer)

    return labelled


def test_many_small_files_are_documents_of_one_source_a_language(write, tokenizer, tmp_path):
    for number in range(40):
        write(f"notes/{number:02}.txt", "The dog ran. The cat sat.")
    write("notes/zh.txt", "潮水退了。太阳落了。")
    english, chinese = (read_group(files, tokenizer) for files in grouped(find_files([tmp_path])))

    assert (english.language, english.size, len(english.corpus.followed)) == ("en", 80, 40)
    assert (chinese.language, chinese.size) == ("zh", 2)


def test_a_tenth_is_held_out_and_never_trained_on(labelled):
    data = gather([labelled("ab" * 25)], [], {})
    (train,), (held_out,) = data.train, data.held_out

    assert (train.size, held_out.size) == (45, 5)
    assert not set(train.records) & set(held_out.records)


@pytest.mark.parametrize(
    ("found", "known", "labels"),
    [
        (["Spam", "ham", "spam"], (), ("ham", "Spam")),
        (["neutral", "Contradiction", "entailment"], (), ("entailment", "neutral", "contradiction")),
        (["ham", "spam"], ("SPAM", "HAM"), ("SPAM", "HAM")),
    ],
)
def test_labels_ignore_case_and_keep_a_known_order(labelled, found, known, labels):
    assert gather([labelled(found)], [], {"sentiment": Head(known)}).heads["sentiment"].labels == labels


def test_labels_that_cannot_be_learned_are_refused(labelled):
    with pytest.raises(InputError, match=r"rows\.jsonl needs from 2 to 1,000 different labels, and has 1"):
        gather([labelled("aa")], [], {})
    with pytest.raises(InputError, match=r"dev\.jsonl has the label 'c'"):
        gather([labelled("ab")], [labelled("c", "dev.jsonl")], {})


def test_notes_show_a_stray_label_first_and_the_heads_that_go(labelled):
    data = gather([labelled(["good", "bad"] * 5 + ["#N/A"])], [], {})

    assert list(notes(data, ["mask", "sentiment"])) == [
        "These heads get no data here and would go stale, so they are dropped: mask.",
        "Labels of the sentiment head, with their rows: #N/A (1), bad (5), good (5).",
    ]


def test_notes_say_what_plain_text_lacks(write, tokenizer):
    pairs, unknown = notes(gather([read_source(write("thai.txt", "สวัสดี ครับ\n\nแมว นอน\n"), tokenizer)], [], {}))

    assert "no next-sentence head" in pairs
    assert "cannot read about 50% of thai.txt" in unknown


def test_an_epoch_visits_every_record_once(labelled):
    data = gather([labelled("ab" * 6)], [], {})
    dataset = StageDataset(Stage("only", 1, 4, {"sentiment": 1}), data.train, 0, 64)

    assert sorted(len(example.ids) for step in range(3) for example in dataset.examples(step)) == list(range(4, 16))


def test_files_that_match_one_pattern_share_its_weight_by_size(labelled):
    sizes = {"sentiment/en/train.jsonl": 6, "sentiment/vi/train.jsonl": 2, "nli/en/train.jsonl": 2}
    sources = [labelled("a" * size, name) for name, size in sizes.items()]

    assert shares(Stage("mixed", 1, 8, {"sentiment/*": 4, "nli/*": 1}), sources) == pytest.approx([0.6, 0.2, 0.2])


def test_a_damaged_cache_file_is_named(write, tokenizer, tmp_path):
    file = write("notes.txt", "The dog ran.")
    read_source(file, tokenizer, cache=tmp_path)
    next(tmp_path.glob("*.safetensors")).write_bytes(b"cut")

    with pytest.raises(InputError, match="in the cache is damaged"):
        read_source(file, tokenizer, cache=tmp_path)


def test_one_pair_among_lone_sentences_does_not_crowd_them_out(write, tokenizer):
    lone = "".join(f"The dog ran {number} times.\n\n" for number in range(100))
    source = read_source(write("sentences.txt", lone + "It rained. We ran.\n"), tokenizer)
    examples = StageDataset(Stage("any", 1, 300, {"text": 1}), [source], 0, 64).examples(0)
    assert 0 < sum("next_sentence" in example.targets for example in examples) < 30


@pytest.mark.parametrize("other", [("any", 1), ("later", 0)])
def test_another_seed_or_stage_starts_on_other_records(labelled, other):
    source = gather([labelled(["a", "b"] * 14)], [], {}).train[0]
    first, second = (
        StageDataset(Stage(name, 1, 8, {"sentiment": 1}), [source], seed, 64) for name, seed in [("any", 0), other]
    )
    assert first.examples(0) != second.examples(0)
