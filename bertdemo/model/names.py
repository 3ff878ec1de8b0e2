"""Our parameter names, and the ones that Hugging Face folders use for the same tensors."""

import re

_LAYER = re.compile(r"encoder\.layers\.(\d+)\.(.+)")
_IN_LAYER = {
    "attention.query": "attention.self.query",
    "attention.key": "attention.self.key",
    "attention.value": "attention.self.value",
    "attention.output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "feed_forward.expand": "intermediate.dense",
    "feed_forward.contract": "output.dense",
    "feed_forward_norm": "output.LayerNorm",
}
_OUTSIDE_LAYERS = {
    "encoder.embeddings.token": "bert.embeddings.word_embeddings",
    "encoder.embeddings.segment": "bert.embeddings.token_type_embeddings",
    "encoder.embeddings.position": "bert.embeddings.position_embeddings",
    "encoder.embeddings.norm": "bert.embeddings.LayerNorm",
    "pooler": "bert.pooler.dense",
    "heads.mask": "cls.predictions",
    "heads.mask.transform": "cls.predictions.transform.dense",
    "heads.mask.norm": "cls.predictions.transform.LayerNorm",
    "heads.next_sentence": "cls.seq_relationship",
    "heads.answer": "qa_outputs",
    "heads.sentiment": "sentiment",
    "heads.tag": "tag",
    "heads.inference": "inference",
}


def name_on_disk(name: str) -> str:
    module, parameter = name.rsplit(".", 1)
    if in_layer := _LAYER.fullmatch(module):
        return f"bert.encoder.layer.{in_layer[1]}.{_IN_LAYER[in_layer[2]]}.{parameter}"
    return f"{_OUTSIDE_LAYERS[module]}.{parameter}"


def modern_name(stored: str) -> str:
    """Published files differ in two ways: old names for the norms, and no prefix on a bare encoder."""
    stored = stored.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
    return f"bert.{stored}" if stored.startswith(("embeddings.", "encoder.", "pooler.")) else stored
