import pytest
import torch

from bertdemo.model.encoder import Trace


@pytest.fixture(scope="session")
def differences():
    """The largest difference between our model and a `transformers` one, for each part, on one encoding."""

    @torch.inference_mode()
    def measure(ours, theirs, encoding):
        inputs = {"input_ids": torch.tensor([encoding.ids]), "token_type_ids": torch.tensor([encoding.segments])}
        output = theirs(**inputs, output_hidden_states=True, output_attentions=True)
        vectors = ours.encode(encoding, trace=(trace := Trace()))
        pairs = {
            f"hidden {depth}": pair for depth, pair in enumerate(zip(trace.hidden, output.hidden_states, strict=True))
        }
        pairs |= {f"attention {layer}": (trace.attention(layer), each) for layer, each in enumerate(output.attentions)}
        logits = {
            "mask": output.get("prediction_logits", output.get("logits")),
            "next_sentence": output.get("seq_relationship_logits"),
            "answer": torch.stack([output.start_logits, output.end_logits], -1) if "start_logits" in output else None,
        }
        for head in ours.heads:
            if (expected := logits.get(head, output.get("logits"))) is not None:
                pairs[head] = ours.scores(head, vectors if expected.dim() == 3 else vectors[0]), expected[0]
        assert all(found.shape == expected.shape for found, expected in pairs.values())
        return {name: (found - expected).abs().max().item() for name, (found, expected) in pairs.items()}

    return measure
