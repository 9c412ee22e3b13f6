"""Guards on the bundled weights."""

import random

import pytest
import spacy
import toy
from spacy.training import Example

import spacy_fnet
from recipe.student import own_dev_samples
from recipe.student_corpus import as_doc
from spacy_fnet import pretrained
from spacy_fnet.corpus.hierarchy import read_hierarchy


@pytest.fixture(scope="module")
def nlp():
    return spacy_fnet.load()


def test_accuracy_on_a_seeded_sample_of_the_dev_set(nlp):
    docs = [as_doc(nlp, [own], 1.0) for own in random.Random(0).sample(own_dev_samples(), 200)]
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in docs])
    assert scores["fine_strict"] > 0.85
    assert scores["fine_mentions_f"] > 0.9


def test_every_type_is_reachable(nlp):
    pipe, reached = nlp.get_pipe("fine_types"), set()
    for entry in read_hierarchy(pretrained.find("en") / "types.txt"):
        docs = [nlp.make_doc(name) for name in entry.examples]
        typed = pipe.type_spans(docs, [[doc[:]] for doc in docs])
        reached.update(path for (types,) in typed for path in types)
    assert reached == set(pipe.labels)


@pytest.mark.parametrize(
    ("text", "name", "path"),
    [
        ("Pfizer said profits rose.", "Pfizer", "/organization/company/pharmaceutical"),
        ("I was reading about Einstein.", "Einstein", "/person/scholar/scientist"),
        ("She paid in Bitcoin.", "Bitcoin", "/other/currency"),
        ("Spain raised its taxes.", "Spain", "/location/GPE/country"),
        ("Spain scored twice after the break.", "Spain", "/organization/sportsteam"),
        ("Judge Orla Venkman dismissed the case.", "Orla Venkman", "/person/judge"),
        ("The airline Zorvia cut ten routes.", "Zorvia", "/organization/company/airline"),
        ("Our cook, Ted Cruz, baked the bread.", "Ted Cruz", "/person"),
        ("I had lunch with Dmitri Oyelaran.", "Dmitri Oyelaran", "/person"),
    ],
)
def test_the_memory_knows_names_and_the_context_wins(nlp, text, name, path):
    assert toy.types(nlp(text)) == {name: path}


def test_a_famous_person_keeps_their_calling_among_politicians(nlp):
    types = toy.types(nlp("Taylor Swift and Joe Biden spoke by phone."))
    assert types == {"Taylor Swift": "/person/musician", "Joe Biden": "/person/politician"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Present:\nIda Brandt\nOmar Haddad\nWei Chen", "Ida Brandt;Omar Haddad;Wei Chen"),
        ("Thanks,\nIda Brandt\nSiemens\nMunich", "Ida Brandt;Siemens;Munich"),
        ("Name\tTown\nIda Brandt\tOslo\nOmar Haddad\tCairo", "Ida Brandt;Oslo;Omar Haddad;Cairo"),
        ("| Name | Town |\n|---|---|\n| Ida Brandt | Oslo |", "Ida Brandt;Oslo"),
        ('<li><i>Ida Brandt</i> left <a href="/o">Oslo</a></li>', "Ida Brandt;Oslo"),
        ("She drives for Ferrari", "Ferrari"),
        ("Nokia Sues Amazon", "Nokia;Amazon"),
        ("Hi Omar", "Omar"),
        ("Off to Oslo✈️ for $40 with @ida_b #happy", "Oslo"),
        ("Сегодня на улице очень холодно.", ""),
    ],
)
def test_the_finder_sees_layout(nlp, text, names):
    assert ";".join(ent.text for ent in nlp(text).ents) == names


@pytest.mark.parametrize(
    ("scheme", "labels"),
    [
        ("fewnerd", ["/person/other", "/organization/company", "/location/GPE"]),
        ("ontonotes", ["PERSON", "ORG", "GPE"]),
        ("conll", ["PER", "ORG", "LOC"]),
        ("schema.org", ["Person", "Airline", "City"]),
    ],
)
def test_the_shipped_schemes(scheme, labels):
    doc = spacy_fnet.load(scheme=scheme)("Warren Buffett flew Lufthansa to Nairobi.")
    assert [ent._.fine_type for ent in doc.ents] == labels


def test_the_fewnerd_scheme_has_its_66_paths():
    pipe = spacy.blank("en").add_pipe("fine_types", config={"scheme": "fewnerd"})
    assert sum(path.count("/") == 2 for path in pipe.labels) == 66
