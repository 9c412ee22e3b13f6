"""Using the answers, and overruling them."""

import pickle

import pytest
import spacy
import toy
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Span

import spacy_fnet
from spacy_fnet.errors import UserError
from spacy_fnet.taxonomy.canonical_names import fullest_forms

STORY = "Senator Rosa Tillery flew to Chicago on Monday. Tillery said little."


@pytest.fixture(scope="module")
def nlp():
    return spacy_fnet.load()


@pytest.fixture(scope="module")
def behind_ner(en_core_web_sm):
    pipe = spacy.blank("en").add_pipe("fine_types")
    return lambda text: pipe(en_core_web_sm(text))


def labelled(text, start, end, label, **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types", config=settings)
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, start, end, label, kb_id="Q1")]
    return nlp(doc).ents[0]


def test_is_a(behind_ner):
    doc = behind_ner(STORY)
    assert [ent._.is_a("/person") for ent in doc.ents[:3]] == [True, False, False]
    assert [token._.is_a("location") for token in doc[3:7]] == [False, False, True, False]
    with pytest.raises(UserError, match="Is it /person/politician"):
        doc.ents[2]._.is_a("/person/politican")


def test_matchers_read_the_types_of_tokens(behind_ner):
    doc = behind_ner(STORY)
    person = {"_": {"fine_type": "/person/politician"}}
    place = {"_": {"fine_types": {"IS_SUPERSET": ["/location"]}}}
    matcher, tree_matcher = Matcher(doc.vocab), DependencyMatcher(doc.vocab)
    matcher.add("trip", [[person | {"OP": "+"}, {}, {}, place]], greedy="LONGEST")
    assert [span.text for span in matcher(doc, as_spans=True)] == ["Rosa Tillery flew to Chicago"]
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "fly"}}
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "who", "RIGHT_ATTRS": person}
    tree_matcher.add("flier", [[verb, subject]])
    assert [tokens for _, tokens in tree_matcher(doc)] == [[3, 2]]


def test_canonical_name(nlp):
    names = [ent._.canonical_name for ent in nlp(STORY).ents]
    assert names == ["Rosa Tillery", "Chicago", "Rosa Tillery"]


@pytest.mark.parametrize(
    ("kind", "names", "places"),
    [
        ("/person", "Trump;Donald Trump;Donald J. Trump", [2, 2, 2]),
        ("/person", "Melania Trump;Donald Trump;Donald Trump;Trump", [0, 1, 1, 1]),
        ("/person", "Donald Trump Jr.;Donald Trump", [0, 1]),
        ("/organization", "Acme;Acme Widget Corp.;Acme Widget;AWC", [1, 1, 1, 1]),
        ("/organization", "Bank of America;Bank;General Motors;General Mills", [0, 1, 2, 3]),
        ("/location", "New York;York;Mexico City;Mexico;United States;U.S.", [0, 1, 2, 3, 4, 4]),
    ],
)
def test_which_names_are_one(kind, names, places):
    words = [tuple(name.split()) for name in names.split(";")]
    assert fullest_forms(words, [kind] * len(words)) == places


def test_set_labels_keeps_the_rest_of_the_entity():
    ent = labelled("Senator Rosa Tillery spoke.", 1, 3, "PERSON", set_labels=True)
    assert (ent.label_, ent.kb_id_) == ("/person/politician", "Q1")


def test_trust_labels():
    arguments = ("We flew from Lisbon to Nairobi.", 5, 6, "PERSON")
    assert labelled(*arguments)._.is_a("/location")
    assert labelled(*arguments, trust_labels=True)._.is_a("/person")


def test_a_label_that_is_a_path_is_final():
    text = "Senator Rosa Tillery spoke."
    assert labelled(text, 1, 3, "/organization/company")._.fine_type == "/organization/company"
    assert labelled(text, 1, 3, "/person")._.fine_type == "/person/politician"
    assert labelled(text, 1, 3, "/product")._.is_a("/product")


def test_explain(nlp):
    doc, pipe = nlp(STORY), nlp.get_pipe("fine_types")
    first, last = (pipe.explain(ent) for ent in (doc.ents[0], doc.ents[-1]))
    assert next(iter(first["types"])) == next(iter(first["context"])) == "/person/politician"
    assert next(iter(first["name"])) != "/person/politician"
    assert (first["label"], first["document"]) == (None, None)
    assert next(iter(last["document"])) == "/person/politician"
    doc.ents = [Span(doc, 1, 3, "GPE")]
    assert next(iter(pipe.explain(doc.ents[0])["label"])) == "/location"


@pytest.mark.parametrize("form", ["dict", "patterns", "gazetteer"])
def test_listed_names_are_found_typed_and_saved(form, tmp_path):
    names = {"Blue Heron": "/product/software/internal", "St. Tock": "/building"}
    (tmp_path / "names.csv").write_text("Name;Types\n" + "\n".join(map(";".join, names.items())))
    patterns = [{"label": path, "pattern": name} for name, path in names.items()]
    nlp = spacy_fnet.load()
    source = {"dict": names, "patterns": patterns, "gazetteer": tmp_path / "names.csv"}[form]
    assert nlp.get_pipe("fine_types").add_names(source) == 2
    nlp.to_disk(tmp_path / "saved")
    for copy in (nlp, spacy.load(tmp_path / "saved"), pickle.loads(pickle.dumps(nlp))):
        doc = copy("Senator BLUE\nHERON voted at St Tock. We stood as still as a blue heron does.")
        listed = {name: path for name, path in toy.types(doc).items() if path in names.values()}
        assert listed == {"BLUE\nHERON": "/product/software/internal", "St Tock": "/building"}
        assert (doc.ents[0].label_, doc.ents[0]._.fine_type_scores) == ("/product", [1, 1, 1])
        assert not doc.ents[1]._.is_a("/product/software/internal")


def test_the_context_chooses_among_listed_types_and_a_word_leaves_a_longer_name():
    nlp = spacy_fnet.load()
    nlp.get_pipe("fine_types").add_names({"Corvale": ["/person/agent", "/location/depot"]})
    texts = [
        "Mr. Corvale smiled.",
        "She lives in Corvale.",
        "Senator Ada Corvale voted for the bill.",
    ]
    assert list(map(toy.types, nlp.pipe(texts))) == [
        {"Corvale": "/person/agent"},
        {"Corvale": "/location/depot"},
        {"Ada Corvale": "/person/politician"},
    ]


def test_listed_names_replace_an_ners_spans(en_core_web_sm):
    pipe = spacy.blank("en").add_pipe("fine_types")
    pipe.add_names({"Monday Club": "/organization"})
    doc = en_core_web_sm.make_doc("On Friday we joined the Monday Club.")
    doc.ents = [Span(doc, 1, 2, "DATE"), Span(doc, 5, 6, "DATE")]
    assert toy.types(pipe(doc)) == {"Friday": None, "Monday Club": "/organization"}


def test_a_name_without_a_type_is_refused():
    with pytest.raises(UserError, match="'Acme' needs a name and a type"):
        spacy.blank("en").add_pipe("fine_types").add_names({"Acme": []})
