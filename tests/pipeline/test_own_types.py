"""A user's own taxonomy on the bundled encoder: from words, from a few examples, and added to."""

import pytest
import spacy
import toy
from spacy.training import Example

from spacy_fnet.errors import UserError
from spacy_fnet.taxonomy.tree import MAX_TYPES
from spacy_fnet.training.adding import TypeNotLearned

TWO_TYPES = "/person/politician | a politician\n/place/country | a country\n"
MENTIONS = [
    ("Talks with Ukraine have stalled.", "Ukraine"),
    ("Senator Amy Klobuchar spoke.", "Amy Klobuchar"),
    ("Shares of Pfizer fell.", "Pfizer"),
    ("Lionel Messi scored twice.", "Lionel Messi"),
    ("She swam across the Danube.", "Danube"),
]


def described(tmp_path, hierarchy):
    (tmp_path / "types.txt").write_text(hierarchy)
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types").initialize(list, nlp=nlp, hierarchy=tmp_path / "types.txt")
    return nlp


def scores(nlp, mentions=MENTIONS):
    docs = [nlp.make_doc(text) for text, _ in mentions]
    spans = [
        [doc.char_span(text.index(name), text.index(name) + len(name))]
        for doc, (text, name) in zip(docs, mentions, strict=True)
    ]
    return [types for (types,) in nlp.get_pipe("fine_types").type_spans(docs, spans)]


def answers(nlp, mentions=MENTIONS):
    return [[None, *types][-1] for types in scores(nlp, mentions)]


def test_descriptions_are_matched_and_what_fits_none_is_untyped(tmp_path):
    nlp = described(tmp_path, TWO_TYPES)
    assert answers(nlp) == ["/place/country", "/person/politician", None, None, None]
    nlp.to_disk(tmp_path / "saved")
    assert scores(spacy.load(tmp_path / "saved")) == scores(nlp)


def test_renaming_the_parents_changes_no_score(tmp_path):
    renamed = TWO_TYPES.replace("/person", "/Zz").replace("/place", "/location")
    first, second = (scores(described(tmp_path, own)) for own in (TWO_TYPES, renamed))
    for own, other in zip(first, second, strict=True):
        assert list(own.values()) == pytest.approx(list(other.values()), abs=1e-4)


def test_a_described_parent_and_a_catch_all_take_the_rest(tmp_path):
    nlp = described(tmp_path, f"{TWO_TYPES}/place | a place\n/other\n")
    assert answers(nlp) == ["/place/country", "/person/politician", "/other", "/other", "/place"]


def test_a_second_taxonomy_starts_afresh(tmp_path):
    second = "/firm | a company\n/water | rivers and lakes\n"
    nlp, fresh = described(tmp_path, TWO_TYPES), described(tmp_path, second)
    nlp.get_pipe("fine_types").initialize(list, nlp=nlp, hierarchy=tmp_path / "types.txt")
    assert scores(nlp) == scores(fresh)
    assert answers(nlp) == [None, None, "/firm", None, "/water"]


def test_a_politician_is_no_executive_even_after_training():
    sentences = {
        "Chief executive Tim Cook spoke.": {"Tim Cook": "/person/executive"},
        "Mary Barra runs the firm.": {"Mary Barra": "/person/executive"},
        "Shares of Boeing fell.": {"Boeing": "/company"},
        "Nestle raised its prices.": {"Nestle": "/company"},
    }
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types")
    examples = toy.examples(nlp, sentences)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(10):
        nlp.update(examples, sgd=optimizer)
    mentions = [*MENTIONS[:3], ("Its chairman, Jamie Dimon, agreed.", "Jamie Dimon")]
    assert answers(nlp, mentions) == [None, None, "/company", "/person/executive"]


def test_a_type_added_to_described_ones_takes_what_was_untyped(tmp_path):
    nlp = described(tmp_path, TWO_TYPES)
    nlp.get_pipe("fine_types").add_label("/firm", "a company")
    assert answers(nlp) == ["/place/country", "/person/politician", "/firm", None, None]


def test_an_added_type_takes_over_from_its_namesake(tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("fine_types")
    before = scores(nlp)
    assert pipe.add_label("/location/country", "a country", ["France", "Peru"]) == 1
    nlp.to_disk(tmp_path)
    after = scores(spacy.load(tmp_path))
    assert list(after[0]) == ["/location", "/location/country"]
    assert after[1:] == [pytest.approx(own, abs=1e-3) for own in before[1:]]


def test_a_former_leaf_gets_a_subtype_and_stays_an_answer():
    nlp = spacy.blank("en")
    path, names = "/location/GPE/city/capital", ["Paris", "London", "Tokyo", "Berlin"]
    nlp.add_pipe("fine_types").add_label(path, "a capital city", names)
    mentions = [("He flew to the capital Madrid.", "Madrid"), ("She lives in Duluth.", "Duluth")]
    assert answers(nlp, mentions) == [path, "/location/GPE/city"]


def test_a_type_that_cannot_be_told_from_another_says_so():
    pipe = spacy.blank("en").add_pipe("fine_types")
    for path in ("/building/prison", "/building/jail"):
        pipe.add_label(path, "", ["France", "Peru", "Kenya"])
    with pytest.warns(TypeNotLearned, match="was added, but its own words still get /location/"):
        pipe.load()


def test_too_many_types_are_refused():
    nlp = spacy.blank("en")
    labels = [f"/t{number}" for number in range(MAX_TYPES + 1)]
    with pytest.raises(UserError, match="20,001 types.*the limit is 20,000"):
        nlp.add_pipe("fine_types").initialize(list, nlp=nlp, labels=labels)


def test_gold_that_fits_no_type_counts_as_wrong(tmp_path):
    nlp = described(tmp_path, TWO_TYPES)
    doc = nlp.make_doc("Shares of Pfizer fell.")
    example = Example.from_dict(doc, {"spans": {"fine_types": [(10, 16, "/place/country")]}})
    assert nlp.evaluate([example])["fine_strict"] == 0
