import numpy as np
import spacy
import toy

from spacy_fnet.models import torch_layer
from spacy_fnet.models.one_sentence import predict_small
from spacy_fnet.models.windows import Mentions


def test_numpy_and_torch_agree_before_and_after_training(monkeypatch):
    nlp = spacy.blank("en")
    model = nlp.add_pipe("fine_types").model
    optimizer = nlp.initialize(lambda: toy.examples(nlp))
    doc = nlp.make_doc(
        "Klobuchar and the Zyzzyva Quartet played " + "very " * 12 + "well in Duluth"
    )
    batch = Mentions([doc], [[(0, 1), (2, 5), (len(doc) - 1, len(doc))]])
    seen = []
    for _ in range(2):
        outputs = []
        monkeypatch.setattr(
            torch_layer,
            "predict_small",
            lambda *args, to=outputs: to.append(predict_small(*args)) or to[-1],
        )
        seen.append(model.predict(batch))
        assert [output is not None for output in outputs] == [True] * 3
        monkeypatch.setattr(torch_layer, "predict_small", lambda *args: None)
        np.testing.assert_allclose(seen[-1], model.predict(batch), atol=1e-4)
        nlp.update(toy.examples(nlp), sgd=optimizer)
    assert not np.allclose(*seen, atol=1e-3)
