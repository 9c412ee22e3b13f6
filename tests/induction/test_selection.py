import pytest

from spacy_fnet.induction.discovery.selection import select_types
from spacy_fnet.induction.discovery.word_counts import count_words
from spacy_fnet.induction.settings import InductionSettings


def apposition(noun, names=4):
    return [
        f"{noun}{i}/PROPN/ROOT/0/B-PERSON a/DET/det/2 {noun}/NOUN/appos/0" for i in range(names)
    ]


def title(first, second, names=4):
    return [
        f"{first}/compound/1 {second}/compound/2 N{i}/PROPN/ROOT/2/B-PERSON" for i in range(names)
    ]


@pytest.fixture
def select(parse, grammar):
    def run(sentences, **settings):
        filler = ["table/NOUN/ROOT/0"] * 40
        counts = count_words(map(parse, apposition("coach") + filler + sentences), grammar)
        return select_types(counts, grammar, InductionSettings(**settings))

    return run


@pytest.mark.parametrize(
    "sentences",
    [
        apposition("furlong") + ["3/NUM/nummod/1 furlong/NOUN/ROOT/1"] * 5,
        apposition("-"),
        apposition("part"),
        apposition("season") + ["season/NOUN/ROOT/0"] * 40 + apposition("coach", 90),
        apposition("judge", names=1) * 9,
    ],
    ids=["unit", "punctuation", "empty noun", "chance", "one name"],
)
def test_what_is_not_a_type(select, sentences):
    assert select(sentences).types == ["coach"]


def test_bound_words_form_compounds_and_free_ones_do_not(select):
    sentences = title("vice/NOUN", "president/NOUN") + title("new/ADJ", "judge/NOUN")
    sentences += ["new/ADJ/ROOT/0"] * 40
    assert set(select(sentences).types) == {"coach", "vice president", "judge"}


def test_a_title_that_is_always_capitalised(select):
    assert "senator" in select(title("the/DET", "Senator/PROPN")).types


def test_pronouns_overrule_a_recogniser_that_takes_clubs_for_people(select):
    sentences = apposition("club") + [s.replace("PERSON", "ORG") for s in apposition("club", 2)]
    assert "/person/club" in select(sentences).paths
    sentences += ["club/NOUN/ROOT/0 which/PRON/dep/0"] * 4
    assert "/organization/club" in select(sentences).paths


def test_thresholds_scale_and_can_be_set(select):
    assert InductionSettings().names_needed(10_000) < InductionSettings().names_needed(10_000_000)
    assert select(apposition("judge", 6), min_names=5).types == ["judge"]
