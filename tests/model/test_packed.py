from types import SimpleNamespace

import pytest
import torch

from bertdemo.model.checkpoint import open_model, open_network
from bertdemo.model.packed import PackedLinear, pack
from bertdemo.tasks.bert import Bert


def is_packed(network):
    return any(isinstance(module, PackedLinear) for module in network.modules())


@pytest.mark.skipif(torch.backends.quantized.engine != "x86", reason="FBGEMM needs an x86 CPU")
@pytest.mark.parametrize("words", [1, 12, 400])
def test_packing_changes_no_score_and_no_count(tiny, tiny_folder, words):
    plain = Bert(*open_model(tiny_folder))
    assert is_packed(tiny.network)
    assert tiny.parameter_count == plain.parameter_count
    encoding = tiny.attention("dog " * words).encoding
    for head in tiny.heads:
        found, expected = (model.scores(head, model.encode(encoding)) for model in (tiny, plain))
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_weights_that_float16_would_round_stay_as_they_are(tiny_folder):
    network = open_network(tiny_folder)
    network.encoder.layers[1].feed_forward.expand.weight[0, 0] = 0.1234567
    assert not is_packed(pack(network))


def test_other_processors_keep_the_plain_layers_in_float32(tiny_folder, monkeypatch):
    monkeypatch.setattr(torch.backends, "quantized", SimpleNamespace(engine="qnnpack"))
    network = open_network(tiny_folder, pack)
    assert not is_packed(network)
    assert {parameter.dtype for parameter in network.parameters()} == {torch.float32}
