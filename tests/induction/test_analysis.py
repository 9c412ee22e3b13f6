import json

import pytest

from spacy_fnet.errors import UserError
from spacy_fnet.induction.parsing.analysis import DocAnalysis, TypeVocabulary
from spacy_fnet.induction.parsing.grammar import Grammar
from spacy_fnet.induction.parsing.names import full_names

TYPES = ["judge", "coach", "vice president", "running back", "president"]
FORMS = {name: index for index, name in enumerate(TYPES)} | {"judges": 0}
VOCABULARY = TypeVocabulary(TYPES, FORMS, ["person"] * len(TYPES))
LEE, CRUZ = "Lee/PROPN/{}/B-PERSON".format, "Cruz/PROPN/{}/B-PERSON".format


def described(parse, grammar):
    entities = DocAnalysis(parse, grammar, VOCABULARY).entities
    return {e.key: [TYPES[noun.type] for noun in e.modifiers] for e in entities if e.modifiers}


@pytest.mark.parametrize(
    ("sentence", "types"),
    [
        (f"coach/NOUN/compound/1 {LEE('ROOT/1')}", ["coach"]),
        (f"Judge/PROPN/compound/1 {LEE('ROOT/1')}", ["judge"]),
        ("Judge/PROPN/compound/1/B-PERSON Lee/PROPN/ROOT/1/I-PERSON", ["judge"]),
        (f"Vice/PROPN/compound/1 President/PROPN/compound/2 {LEE('ROOT/2')}", ["vice president"]),
        (f"running=run/VERB/ROOT/0 back/ADV/advmod/0 {LEE('dobj/0')}", ["running back"]),
        (f"{LEE('ROOT/0')} ,/PUNCT/punct/0 a/DET/det/3 coach/NOUN/appos/0", ["coach"]),
        (f"the/DET/det/1 coach/NOUN/ROOT/1 ,/PUNCT/punct/1 {LEE('appos/1')}", ["coach"]),
        (f"{LEE('nsubj/1')} was=be/AUX/ROOT/1 coach/NOUN/attr/1", ["coach"]),
        (f"{LEE('ROOT/0')} who/PRON/nsubj/2 is=be/AUX/relcl/0 coach/NOUN/attr/2", ["coach"]),
        (
            f"{LEE('nsubj/1')} is=be/AUX/ROOT/1 coach/NOUN/attr/1 and/CCONJ/cc/2 judge/NOUN/conj/2",
            ["coach", "judge"],
        ),
        (f"{LEE('nsubj/1')} is=be/AUX/ROOT/1 not/PART/neg/1 coach/NOUN/attr/1", None),
        (f"For/ADP/prep/3 coach/NOUN/pobj/0 {LEE('nsubj/3')} ran/VERB/ROOT/3", None),
    ],
)
def test_constructions(parse, grammar, sentence, types):
    assert described(parse(sentence), grammar).get("lee") == types


@pytest.mark.parametrize(("title", "names"), [("judges", {"lee", "cruz"}), ("judge", {"lee"})])
def test_only_a_plural_describes_a_whole_list(parse, grammar, title, names):
    sentence = f"{title}=judge/NOUN/compound/1 {LEE('ROOT/1')} and/CCONJ/cc/1 {CRUZ('conj/1')}"
    assert described(parse(sentence), grammar).keys() == names


def test_a_surname_counts_toward_the_full_name(parse, grammar):
    document = parse(
        "Ann/PROPN/compound/1/B-PERSON Lee/PROPN/ROOT/1/I-PERSON",
        "coach/NOUN/compound/1 Lee/PROPN/ROOT/1/B-ORG",
    )
    assert described(document, grammar) == {"ann lee": ["coach"]}


def test_short_forms_resolve_only_where_one_name_fits():
    people = ["ann lee", "bo lee", "lee", "al j cruz", "al cruz", "cruz"]
    names = [(name, "person") for name in people] + [("japan", "location")]
    names += [(name, "organization") for name in ("japan airlines", "acme corp", "acme")]
    resolved = full_names([(tuple(name.split()), coarse) for name, coarse in names])
    assert resolved == {("cruz",): ("al", "j", "cruz"), ("acme",): ("acme", "corp")}


def test_runs_of_proper_nouns_stand_in_for_a_recogniser(parse, grammar):
    sentence = "Judge/PROPN/compound/2 Ann/PROPN/compound/2 Lee/PROPN/nsubj/3 ruled/VERB/ROOT/3"
    assert described(parse(sentence, recogniser=False), grammar) == {"ann lee": ["judge"]}


@pytest.mark.parametrize(
    ("sentence", "triples"),
    [
        (f"{LEE('nsubj/1')} threw=throw/VERB/ROOT/1 passes=pass/NOUN/dobj/1", ["lee throw pass"]),
        (
            "judges/NOUN/nsubjpass/2 were/AUX/auxpass/2 sued=sue/VERB/ROOT/2 by/ADP/agent/2 "
            f"{LEE('pobj/3')} {CRUZ('conj/4')}",
            ["lee sue judge", "cruz sue judge"],
        ),
        (
            f"{LEE('nsubj/1')} ran/VERB/ROOT/1 hit/VERB/conj/1 ball/NOUN/dobj/2 bar/NOUN/conj/3",
            ["lee hit ball", "lee hit bar"],
        ),
        (f"{LEE('ROOT/0')} who/PRON/nsubj/2 hit/VERB/relcl/0 ball/NOUN/dobj/2", ["lee hit ball"]),
        (f"{LEE('nsubj/1')} ran/VERB/ROOT/1 she/PRON/nsubj/3 hit/VERB/conj/1 ball/NOUN/dobj/3", []),
        (f"{LEE('nsubj/1')} ran/VERB/ROOT/1 was/AUX/auxpass/3 hit/VERB/conj/1", []),
    ],
)
def test_triples(parse, grammar, sentence, triples):
    found = DocAnalysis(parse(sentence), grammar, VOCABULARY).triples.values()
    assert [f"{subject.text} {verb} {target.text}" for subject, verb, target in found] == triples


def test_another_language_brings_its_own_patterns(parse, tmp_path):
    with pytest.raises(UserError, match="no extraction patterns for the language 'fr'"):
        Grammar.load("fr")
    patterns = {"format": 1, "modifiers": {"copula": ["<nsubj:pass >cop=être <cop"]}}
    patterns |= {"subject": [">nsubj"], "object": [">obj"], "conjunct": "conj", "compound": []}
    (tmp_path / "fr.json").write_text(json.dumps(patterns))
    sentence = parse(f"{LEE('nsubj:pass/2')} est=être/AUX/cop/2 coach/NOUN/ROOT/2")
    assert described(sentence, Grammar.load("fr", tmp_path / "fr.json")) == {"lee": ["coach"]}


def test_words_in_patterns_may_have_capitals_and_stops(parse, grammar, tmp_path):
    changes = {"modifiers": {"copula": ["<nsubj=Be >attr"]}, "honorifics": [" Mr. "]}
    (tmp_path / "en.json").write_text(json.dumps(grammar.patterns | changes), "utf-8-sig")
    sentence = parse(
        "Mr./PROPN/compound/1/B-PERSON Lee/PROPN/nsubj/2/I-PERSON "
        "is=be/AUX/ROOT/2 coach/NOUN/attr/2"
    )
    assert described(sentence, Grammar.load("en", tmp_path / "en.json")) == {"lee": ["coach"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"subject": ["nsubj"]}, "'nsubj' is not a step"),
        ({"modifiers": []}, "not valid patterns"),
        ({"compound": "amod"}, '"compound" must have the form'),
        ({"labels": {"PER": None}}, '"labels" must have the form'),
        ({"Honorific": ["mr"]}, 'write "honorifics"'),
        ({"format": "1"}, "must be a number"),
        ({"format": 2}, "newer spacy-fnet"),
    ],
)
def test_bad_patterns_are_explained(grammar, tmp_path, change, message):
    (tmp_path / "bad.json").write_text(json.dumps(grammar.patterns | change))
    with pytest.raises(UserError, match=f"bad.json: .*{message}"):
        Grammar.load("en", tmp_path / "bad.json")
