"""The fast paths of the linear layers, against torch's own."""

import pickle

import pytest
import torch

from spacy_fnet.layers import linear
from spacy_fnet.layers.linear import BoundedLinear, Linear, bounded, weights_changed


@pytest.mark.parametrize("count", [1, 17, 300])
@pytest.mark.parametrize("has_int8", [False, linear.HAS_INT8])
def test_prediction_is_close_to_training(count, has_int8, monkeypatch):
    monkeypatch.setattr(linear, "HAS_INT8", has_int8)
    torch.manual_seed(0)
    rows, plain, rounding = 2 * torch.randn(count, 96), Linear(96, 24), BoundedLinear(96, 24)
    exact = plain(rows), rounding(bounded(rows))
    with torch.inference_mode():
        assert torch.allclose(plain(rows), exact[0], atol=1e-5)
        assert torch.allclose(rounding(bounded(rows)), exact[1], atol=0.05 if has_int8 else 1e-5)


def test_prediction_follows_changed_weights_and_survives_pickling():
    layer, rows = Linear(4, 2, bias=False), torch.ones(1, 4)
    with torch.inference_mode():
        layer(rows)
    layer.weight.data.fill_(1)
    weights_changed(layer)
    with torch.inference_mode():
        assert layer(rows).tolist() == pickle.loads(pickle.dumps(layer))(rows).tolist() == [[4, 4]]
