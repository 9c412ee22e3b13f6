"""The component in someone else's pipeline and program."""

import subprocess
import sys
import warnings

import pytest
import spacy
import toy
from spacy.cli.train import train
from spacy.tokens import DocBin, Span
from spacy.training import Example

import spacy_fnet
from spacy_fnet.pipeline.component import NothingToType

TEXT = "Senator Amy Klobuchar spoke in Duluth."
HOST = """
import csv, gc, os, torch, spacy
from spacy.tokens import DocBin, Span

def settings():
    return (csv.field_size_limit(), gc.get_threshold(), dict(os.environ), torch.get_num_threads(),
            torch.backends.cuda.cudnn_sdp_enabled(), torch.get_rng_state().tolist())

torch.set_num_threads(2)
Span.set_extension("fine_type", default="mine")
spacy.blank("en")
before = settings()
import spacy_fnet, spacy_fnet.io.tables
try:
    spacy_fnet.load()
except ValueError as error:
    print("another stem" in str(error))
ent = spacy_fnet.load(extension="kind")("She flew to Nairobi.").ents[0]
print(ent._.fine_type, ent._.kinds[0], settings() == before, flush=True)
if not os.fork():
    print(torch.get_num_threads(), flush=True)
    os._exit(0)
os.wait()
"""


def python(script, *arguments):
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode().split()


def ner_examples(nlp):
    return [Example.from_dict(nlp.make_doc(TEXT), {"entities": [(8, 21, "PERSON")]})]


def test_the_hosts_settings_extension_and_forks_are_left_alone():
    assert python(HOST) == ["True", "mine", "/location", "True", "2"]


def test_stored_docs_are_read_with_no_component(tiny_pipeline, tmp_path):
    doc = spacy.load(tiny_pipeline)(toy.TEXT)
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "docs.spacy")
    script = (
        "import spacy, sys; stored = spacy.tokens.DocBin().from_disk(sys.argv[1])\n"
        "print(next(stored.get_docs(spacy.blank('en').vocab)).ents[1]._.fine_type)"
    )
    assert python(script, tmp_path / "docs.spacy") == ["/location/city"]


@pytest.mark.parametrize("factory", ["fine_types", "fine_entities"])
def test_ordinary_ner_data_is_scored_and_changes_nothing(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("ner").initialize(lambda: ner_examples(nlp), nlp=nlp)
    pipe = nlp.add_pipe(factory)
    saved, optimizer = pipe.to_bytes(), nlp.resume_training()
    for _ in range(3):
        nlp.update(ner_examples(nlp), sgd=optimizer)
    scores = nlp.evaluate(ner_examples(nlp))
    assert (scores["fine_strict"], type(scores["ents_f"])) == (None, float)
    assert pipe.to_bytes() == saved


def test_spacy_train_with_the_component_frozen(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    nlp.add_pipe("fine_types")
    nlp.config.to_disk(tmp_path / "config.cfg")
    DocBin(docs=[ner_examples(nlp)[0].reference]).to_disk(data := tmp_path / "data.spacy")
    settings = {"training.frozen_components": ["fine_types"], "training.max_steps": 20}
    settings |= {"paths.train": str(data), "paths.dev": str(data)}
    train(tmp_path / "config.cfg", tmp_path / "out", overrides=settings)
    assert toy.types(spacy.load(tmp_path / "out/model-last")(TEXT)) == {
        "Amy Klobuchar": "/person/politician"
    }


def test_two_typers_share_a_pipeline(tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    nlp.add_pipe("fine_types", "general", config={"extension": "general_type"})
    for doc in (nlp(toy.TEXT), nlp(nlp(toy.TEXT))):
        assert doc.ents[1]._.fine_type == "/location/city"
        assert doc.ents[1]._.general_types[:2] == ["/location", "/location/GPE"]
        assert len(doc.ents[1]._.general_type_scores) == len(doc.ents[1]._.general_types)


def test_blocked_tokens_stay_blocked():
    nlp = spacy_fnet.load()
    doc = nlp.make_doc("She flew from Lisbon to Nairobi via Dubai.")
    doc.set_ents([Span(doc, 7, 8, "GPE")], blocked=[doc[3:4]], default="unmodified")
    for _ in range(2):
        doc = nlp(doc)
        assert [ent.text for ent in doc.ents] == ["Nairobi", "Dubai"]
        assert [token.ent_iob_ for token in doc] == [*"OOOBOBOBO"]


def test_a_pipeline_that_finds_no_mentions_says_so(tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    with warnings.catch_warnings(action="error"):
        nlp("Nobody is named here.")
    nlp.remove_pipe("entity_ruler")
    with pytest.warns(NothingToType, match="nothing has looked for any"):
        nlp(toy.TEXT)
