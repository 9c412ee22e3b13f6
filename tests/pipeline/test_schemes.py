import json

import numpy as np
import pytest
import spacy
import toy

from spacy_fnet.errors import UserError
from spacy_fnet.taxonomy.decoding import DecodingRules
from spacy_fnet.taxonomy.schemes import Scheme
from spacy_fnet.taxonomy.score_decoder import ScoreDecoder
from spacy_fnet.taxonomy.tree import TypeTree

PLACES = {"/town": ["/location/city"], "WATER": "/location/river"}


def test_probabilities_are_summed_within_a_label():
    tree = TypeTree(["/a", "/b", "/c", "/d"])
    decoder = ScoreDecoder(tree, 1.0, independent=False)
    scores = np.log([[0.4, 0.3, 0.25, 0.05], [0.1, 0.1, 0.1, 0.7]])
    scheme = Scheme(tree, {"/one": ["/a"], "/two": ["/b", "/c"]})
    answers = decoder.decode(DecodingRules(), scheme, decoder.adjust(scores, ["", ""], []))
    assert answers == [{"/two": pytest.approx(0.55)}, {}]


def test_a_type_takes_its_nearest_listed_ancestors_label():
    tree = TypeTree(["/p/a", "/p/b"])
    scheme = Scheme(tree, {"/x/rest": ["/p"], "/x/a": ["/p/a"]})
    probabilities = scheme.probabilities(np.array([[1, 0.3, 0.7]]))
    assert dict(zip(scheme.tree.labels, probabilities[0], strict=True)) == pytest.approx(
        {"/x": 1, "/x/a": 0.3, "/x/rest": 0.7}
    )


@pytest.mark.parametrize("as_file", [False, True])
def test_a_users_scheme_is_saved_with_the_pipeline(tmp_path, as_file):
    (file := tmp_path / "scheme.json").write_text(json.dumps(PLACES), encoding="utf-8-sig")
    nlp = toy.add_ruler(toy.trained("cnn", scheme=str(file) if as_file else PLACES))
    nlp.to_disk(tmp_path / "saved")
    file.unlink()
    for copy in (nlp, spacy.load(tmp_path / "saved")):
        doc = copy("Senator Ada Quill spoke in Duluth. The barge sank in the Danube.")
        assert toy.types(doc) == {"Ada Quill": None, "Duluth": "/town", "Danube": "WATER"}
        assert copy.get_pipe("fine_types").labels == ("WATER", "/town")


@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        ({"/town": ["/location/cty"]}, "Is it /location/city"),
        ({"/a": ["/person"], "/b": ["/person"]}, "under both"),
        ({"/a": 3}, "Give it types"),
        ("nothing.json", "neither a file"),
    ],
)
def test_a_bad_scheme_names_its_fault(tiny_pipeline, scheme, message):
    nlp = toy.add_ruler(spacy.blank("en"))
    pipe = nlp.add_pipe("fine_types", config={"scheme": scheme})
    pipe.initialize(list, start_from=tiny_pipeline)
    with pytest.raises(UserError, match=message):
        nlp(toy.TEXT)
