import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
import toy
from spacy.tokens import Doc, DocBin, Span

import spacy_fnet
from spacy_fnet.errors import UserError
from spacy_fnet.training.state import save_pretrained

EXPECTED = toy.SENTENCES[toy.TEXT]


@pytest.fixture(scope="module", params=toy.MODELS)
def nlp(request):
    return toy.add_ruler(toy.trained(request.param))


def loaded(path, **settings):
    return spacy.load(path, config={"components": {"fine_types": settings}})


def answers(doc):
    return [(ent._.fine_types, pytest.approx(ent._.fine_type_scores, abs=1e-4)) for ent in doc.ents]


def test_overfits_and_leaves_entities_alone(nlp):
    assert [toy.types(doc) for doc in nlp.pipe(toy.SENTENCES)] == list(toy.SENTENCES.values())
    ent = nlp(toy.TEXT).ents[0]
    assert (ent.label_, ent._.fine_types) == ("NAME", ["/person", "/person/politician"])
    assert [type(score) for score in ent._.fine_type_scores] == [float, float]
    assert ent.doc[0:1]._.fine_types is None


def test_call_and_pipe_agree(nlp):
    texts = ["", " \n", *toy.SENTENCES, " ".join(toy.SENTENCES), "x" * 10_000 + " Duluth"]
    for text, doc in zip(texts, nlp.pipe(texts, batch_size=4), strict=True):
        assert [(e._.fine_types, e._.fine_type_scores) for e in doc.ents] == answers(nlp(text))


def test_survives_saving_pickling_and_sourcing(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    from_bytes = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    # spaCy's own ruler loses its patterns on that route.
    from_bytes.remove_pipe("entity_ruler")
    toy.add_ruler(from_bytes)
    host = spacy.blank("en")
    host.add_pipe("fine_types", source=spacy.load(tmp_path))
    for copy in (
        spacy.load(tmp_path),
        from_bytes,
        pickle.loads(pickle.dumps(nlp)),
        toy.add_ruler(host),
    ):
        doc = copy(toy.TEXT)
        assert [(e._.fine_types, e._.fine_type_scores) for e in doc.ents] == answers(nlp(toy.TEXT))


def test_memory_zone_leaves_no_strings_behind(nlp):
    nlp(toy.TEXT)
    before = len(nlp.vocab.strings)
    for number in range(3):
        with nlp.memory_zone():
            assert toy.types(nlp(f"Qz{number} qy! {toy.TEXT}"))["Duluth"] == "/location/city"
    assert len(nlp.vocab.strings) == before


def test_encode_has_a_row_for_each_entity(nlp):
    vectors = nlp.get_pipe("fine_types").encode(nlp.pipe([toy.TEXT, "", "In the Danube."]))
    assert [len(rows) for rows in vectors] == [2, 0, 1]
    assert not np.allclose(*vectors[0])


def test_a_million_characters_with_no_sentence_marks():
    nlp = toy.add_ruler(toy.trained("fast"))
    unit = "nothing happened that day " * 30 + "in Duluth "
    doc = nlp(unit * (1_000_000 // len(unit)))
    assert len(doc.ents) > 1000
    assert all(ent._.fine_type for ent in doc.ents)


def test_two_processes_after_the_parent_used_two_threads():
    script = (
        "import spacy_fnet, torch; torch.set_num_threads(2); nlp = spacy_fnet.load()\n"
        "texts = ['She flew from Lisbon to Nairobi.'] * 200; list(nlp.pipe(texts))\n"
        "docs = nlp.pipe(texts, n_process=2, batch_size=50)\n"
        "print({ent._.fine_type for doc in docs for ent in doc.ents})"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert result.stdout.strip() == "{'/location/GPE/city'}", result.stderr


def test_types_survive_docbin_and_json(tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    doc = nlp(toy.TEXT)
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (stored,) = DocBin().from_bytes(data).get_docs(nlp.vocab)
    names = ["fine_type", "fine_types", "fine_type_scores"]
    from_json = Doc(nlp.vocab).from_json(json.loads(json.dumps(doc.to_json(underscore=names))))
    for copy in (stored, from_json):
        assert copy.ents[0]._.fine_types == ["/person", "/person/politician"]
        assert copy.ents[0]._.fine_type_scores == doc.ents[0]._.fine_type_scores
    assert nlp("Nobody.").to_json(underscore=names)["ents"] == []


def test_a_second_run_clears_what_it_does_not_rewrite(tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    doc = nlp(toy.TEXT)
    doc.ents = [Span(doc, 1, 3, "DATE")]
    nlp.get_pipe("fine_types")(doc)
    assert doc.user_data == {}


def test_overlapping_spans_beside_another_component(tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    doc = nlp(toy.TEXT + " \n")
    doc.spans["mine"] = [doc[0:3], doc[2:3], doc[0:7], doc[7:8], doc[4:4]]
    loaded(tiny_pipeline, spans_key="mine", output_spans_key="typed").get_pipe("fine_types")(doc)
    types = [span._.fine_type for span in doc.spans["mine"]]
    assert [bool(path) for path in types] == [True, True, True, True, False]
    assert [span.label_ for span in doc.spans["typed"]] == types[:4]
    assert toy.types(doc) == EXPECTED


def test_settings_given_at_load_win(tiny_pipeline):
    for settings in ({"min_confidence": 1.0}, {"skip_labels": ["NAME"]}):
        assert set(toy.types(loaded(tiny_pipeline, **settings)(toy.TEXT)).values()) == {None}
    assert toy.types(loaded(tiny_pipeline, threshold=99.0)(toy.TEXT))["Duluth"] == "/location"
    with pytest.raises(UserError, match="from 0 to 1"):
        loaded(tiny_pipeline, min_confidence=80)
    with pytest.warns(UserWarning, match="nothing has set"):
        loaded(tiny_pipeline, spans_key="typo")(toy.TEXT)


def test_untrained_use_says_what_to_do():
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types", config={"model": toy.MODELS["paper"]})
    with pytest.raises(UserError, match="Train it"):
        nlp(toy.TEXT)


def test_missing_vectors_say_what_to_do():
    nlp = spacy.blank("en")
    rng = np.random.default_rng(0)
    for word in " ".join(toy.SENTENCES).lower().split():
        nlp.vocab.set_vector(word, rng.normal(size=8))
    nlp.add_pipe("fine_types", config={"model": toy.MODELS["paper"]})
    toy.train(nlp, toy.examples(nlp))
    host = toy.add_ruler(spacy.blank("en"))
    with pytest.warns(UserWarning, match="W113"):
        host.add_pipe("fine_types", source=nlp)
    with pytest.raises(UserError, match="nlp.vocab.vectors ="):
        host(toy.TEXT)
    host.vocab.vectors = nlp.vocab.vectors
    assert toy.types(host(toy.TEXT)) == EXPECTED


@pytest.mark.parametrize("name", ["model", "state.json"])
@pytest.mark.parametrize("share", [None, 0, 0.5])
def test_damaged_files_never_fall_back_to_the_bundled_model(tmp_path, name, share):
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types")
    nlp.to_disk(tmp_path)
    path = tmp_path / "fine_types" / name
    data = path.read_bytes()
    path.unlink()
    if share is not None:
        path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(UserError, match="damaged"):
        spacy.load(tmp_path)


def test_a_newer_format_is_refused(tiny_pipeline, tmp_path):
    spacy.load(tiny_pipeline).to_disk(tmp_path)
    path = tmp_path / "fine_types" / "state.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format": 3}))
    with pytest.raises(UserError, match="newer"):
        spacy.load(tmp_path)


def test_other_pipelines_do_not_pay_for_ours():
    script = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "spacy_fnet.pipeline.factories" in modules
    assert not [
        name for name in modules if name.startswith(("spacy_fnet.models", "spacy_fnet.layers"))
    ]


def renamed(tiny_pipeline, folder, old, new, count=-1):
    spacy.load(tiny_pipeline).to_disk(folder)
    path = folder / "fine_types" / "state.json"
    path.write_text(path.read_text().replace(old, new, count))
    return spacy.load(folder)


@pytest.mark.parametrize(("old", "new"), [("politician", "activist"), ("location", "zone")])
def test_a_type_renamed_in_the_saved_state_keeps_its_weights(tiny_pipeline, tmp_path, old, new):
    nlp = renamed(tiny_pipeline, tmp_path, old, new)
    for text, types in toy.SENTENCES.items():
        assert toy.types(nlp(text)) == {name: own.replace(old, new) for name, own in types.items()}


@pytest.mark.parametrize(
    ("new", "count", "message"),
    [("/person/activist", 1, "everywhere"), ("/location/activist", -1, "another parent")],
)
def test_a_rename_that_the_weights_cannot_follow(tiny_pipeline, tmp_path, new, count, message):
    with pytest.raises(UserError, match=message):
        renamed(tiny_pipeline, tmp_path, "/person/politician", new, count)


def test_a_second_shipped_model_is_one_folder(tmp_path):
    trained = toy.trained("cnn", factory="fine_entities", steps=60).get_pipe("fine_types")
    save_pretrained(trained.state, "en", tmp_path / "toy")
    nlp = spacy_fnet.load(pretrained=str(tmp_path / "toy"))
    assert nlp.get_pipe("fine_types").labels == trained.labels
    assert toy.types(nlp(toy.TEXT)) == EXPECTED
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "toy")
    assert toy.types(spacy.load(tmp_path / "saved")(toy.TEXT)) == EXPECTED
    with pytest.raises(UserError, match=r"neither a shipped model \(en\)"):
        spacy_fnet.load(pretrained="english")("Hello")
