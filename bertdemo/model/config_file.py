"""`config.json`: the fields that `transformers` reads, and a `bertdemo` section for our heads."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from bertdemo.errors import SetupError
from bertdemo.model.config import INFERENCE_LABELS, NEXT_SENTENCE_LABELS, Config, Head, HeadName, Shape

FORMAT_VERSION = 1

_SHAPE_FIELDS = {
    "layers": "num_hidden_layers",
    "hidden_size": "hidden_size",
    "attention_heads": "num_attention_heads",
    "feed_forward_size": "intermediate_size",
    "max_tokens": "max_position_embeddings",
}
_STANDARD_BERT = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "tie_word_embeddings": True,
}


def config_to_json(config: Config, pad_id: int) -> dict[str, Any]:
    return {
        "architectures": ["BertForPreTraining" if "mask" in config.heads else "BertModel"],
        **_STANDARD_BERT,
        **{stored: getattr(config.shape, name) for name, stored in _SHAPE_FIELDS.items()},
        "vocab_size": config.vocab_size,
        "type_vocab_size": config.segments,
        "layer_norm_eps": config.norm_epsilon,
        "pad_token_id": pad_id,
        "dtype": "float32",  # the type to compute in, whichever the file stores
        "bertdemo": {"format": FORMAT_VERSION, "heads": {name: asdict(head) for name, head in config.heads.items()}},
    }


def check_architecture(stored: dict[str, Any]) -> None:
    for key, standard in _STANDARD_BERT.items():
        if stored.get(key, standard) != standard:
            raise SetupError(f"This is not a standard BERT: its {key} is {stored[key]!r}, not {standard!r}.")
    if stored.get("bertdemo", {}).get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise SetupError("This model was saved by a newer bertdemo. Upgrade to open it.")


def config_from_json(stored: dict[str, Any], tensors: Collection[str]) -> Config:
    if "bertdemo" in stored:
        heads = {
            name: Head(**{**head, "labels": tuple(head["labels"]), "languages": tuple(head["languages"])})
            for name, head in stored["bertdemo"]["heads"].items()
        }
    else:
        heads = _published_heads(stored, tensors)
    shape = Shape(**{name: stored[key] for name, key in _SHAPE_FIELDS.items()})
    if shape.hidden_size % shape.attention_heads:
        raise ValueError(f"{shape.attention_heads} attention heads cannot share a hidden size of {shape.hidden_size}.")
    return Config(
        shape=shape,
        vocab_size=stored["vocab_size"],
        heads=heads,
        segments=stored.get("type_vocab_size", 2),
        norm_epsilon=stored.get("layer_norm_eps", 1e-12),
    )


def classifier_head(stored: dict[str, Any]) -> tuple[HeadName, Head] | None:
    """Which of our heads a published model's `classifier` is, if it picks one label among several."""
    architecture = " ".join(stored.get("architectures") or [])
    names = stored.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
    labels = tuple(str(names[key]) for key in sorted(names, key=int))
    if len(labels) < 2 or stored.get("problem_type") in ("regression", "multi_label_classification"):
        return None
    if "TokenClassification" in architecture:
        return "tag", Head(labels)
    if "SequenceClassification" not in architecture:
        return None
    judges_pairs = any(label.lower() in INFERENCE_LABELS[::2] for label in labels)
    return ("inference" if judges_pairs else "sentiment"), Head(labels)


def _published_heads(stored: dict[str, Any], tensors: Collection[str]) -> dict[HeadName, Head]:
    heads: dict[HeadName, Head] = {}
    if "cls.predictions.transform.dense.weight" in tensors:
        heads["mask"] = Head()
    if "cls.seq_relationship.weight" in tensors:
        heads["next_sentence"] = Head(NEXT_SENTENCE_LABELS)
    if "qa_outputs.weight" in tensors:
        heads["answer"] = Head()
    if classifier := classifier_head(stored):
        heads[classifier[0]] = classifier[1]
    return heads
