import json
import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.tokens.underscore import Underscore

from spacy_fnet.errors import UserError

TEXT = "Marcus Oyelaran threw a pass to Tom Rudd, a kicker, in Paris on Monday."


@pytest.fixture(scope="module")
def nlp(induced):
    return spacy.load(induced)


def types(doc):
    return [(ent.text, ent._.induced_type) for ent in doc.ents]


def test_types_names_in_and_out_of_triples(nlp, en_core_web_sm):
    doc = nlp(TEXT)
    assert types(doc) == [
        ("Marcus Oyelaran", "quarterback"),
        ("Tom Rudd", "kicker"),
        ("Paris", None),
        ("Monday", None),
    ]
    assert [e.label_ for e in doc.ents] == [e.label_ for e in en_core_web_sm(TEXT).ents]
    scores = doc.ents[0]._.induced_type_scores
    assert next(iter(scores)) == "quarterback"
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert json.loads(json.dumps(scores)) == scores
    assert doc.ents[2]._.induced_type_scores is None
    assert types(nlp("")) == []


def test_values_survive_a_doc_bin(nlp):
    [doc] = DocBin(store_user_data=True, docs=[nlp(TEXT)]).get_docs(nlp.vocab)
    assert doc.ents[0]._.induced_type_scores == nlp(TEXT).ents[0]._.induced_type_scores


def test_a_programs_own_extensions_are_kept(nlp, monkeypatch):
    own = (None, None, lambda span: "mine", lambda span, value: pytest.fail("It was set."))
    monkeypatch.setitem(Underscore.span_extensions, "induced_type", own)
    for extensions in (Underscore.doc_extensions, Underscore.token_extensions):
        monkeypatch.setitem(extensions, "induced_type", (None,) * 4)
    with pytest.warns(UserWarning, match="Give yours another name"):
        spacy.blank("en").add_pipe("induced_types")
    doc = nlp.make_doc(TEXT)
    doc._.induced_type, doc[0]._.induced_type = "doc", "token"
    doc = nlp(doc)
    assert [each._.induced_type for each in (doc, doc[0], doc.ents[0])] == ["doc", "token", "mine"]


def test_sourced_into_a_pipeline_with_no_parser(nlp):
    other = spacy.blank("en")
    names = ["Thomas Becker", "Nobody"]
    other.add_pipe("entity_ruler").add_patterns([{"label": "STAR", "pattern": n} for n in names])
    other.add_pipe("induced_types", source=nlp)
    assert types(other("Nobody met Thomas Becker")) == [("Nobody", None), (names[0], "quarterback")]


def test_marks_proper_nouns_where_no_recogniser_ran(nlp):
    doc = Doc(nlp.vocab, ["Thomas", "Becker", "smiled"], pos=["PROPN", "PROPN", "VERB"])
    assert types(nlp.get_pipe("induced_types")(doc)) == [("Thomas Becker", "quarterback")]


def test_a_second_run_clears_what_it_does_not_rewrite(nlp):
    config = {"min_confidence": 0.999, "top_k": 1}
    strict = spacy.blank("en").add_pipe("induced_types", config=config)
    strict.from_bytes(nlp.get_pipe("induced_types").to_bytes())
    assert strict.labels == nlp.get_pipe("induced_types").labels
    assert strict(nlp(TEXT)).ents[0]._.induced_type is None


def test_can_be_sent_to_another_process(nlp, en_core_web_sm):
    copy = pickle.loads(pickle.dumps(nlp.get_pipe("induced_types")))
    assert types(copy(en_core_web_sm(TEXT))) == types(nlp(TEXT))


def test_says_when_it_has_learned_nothing():
    with pytest.raises(UserError, match="spacy-fnet induce"):
        spacy.blank("en").add_pipe("induced_types")(spacy.blank("en")("Lee"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("types.json", '{"format": 2}', "Upgrade"),
        ("types.json", '{"form', "damaged"),
        ("weights.safetensors", "cut", "damaged"),
    ],
)
def test_unreadable_state(nlp, tmp_path, name, content, message):
    nlp.get_pipe("induced_types").to_disk(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        spacy.blank("en").add_pipe("induced_types").from_disk(tmp_path)


def test_stored_types_are_read_with_no_component_loaded(nlp, tmp_path):
    DocBin(store_user_data=True, docs=[nlp(TEXT)]).to_disk(tmp_path / "typed.spacy")
    code = """
import spacy, sys
[doc] = spacy.tokens.DocBin().from_disk(sys.argv[1]).get_docs(spacy.blank("en").vocab)
assert [ent._.induced_type for ent in doc.ents] == ["quarterback", "kicker", None, None]
assert not [name for name in sys.modules if name.startswith("spacy_fnet.induction")]
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "typed.spacy"], check=True)
