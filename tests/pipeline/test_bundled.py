from pathlib import Path

import pytest
import spacy
import toy
from spacy.tokens import Span

import spacy_fnet
from spacy_fnet import pretrained
from spacy_fnet.corpus.hierarchy import read_hierarchy
from spacy_fnet.errors import UserError


@pytest.fixture(scope="module")
def pipe():
    return spacy.blank("en").add_pipe("fine_types")


@pytest.fixture(scope="module")
def complete():
    return spacy_fnet.load()


def marked(text, label=""):
    """A doc whose entities are the parts of `text` in square brackets."""
    parts = text.replace("]", "[").split("[")
    doc = spacy.blank("en")("".join(parts))
    edges = [len("".join(parts[:end])) for end in range(1, len(parts))]
    doc.ents = [
        doc.char_span(a, b, label or "NAME") for a, b in zip(edges[::2], edges[1::2], strict=True)
    ]
    return doc


def types(pipe, text, label=""):
    return [ent._.fine_type for ent in pipe(marked(text, label)).ents]


def test_one_line_behind_spacys_ner(en_core_web_sm, pipe):
    doc = pipe(en_core_web_sm("Senator Amy Klobuchar spoke in Duluth on Monday."))
    assert toy.types(doc) == {
        "Amy Klobuchar": "/person/politician",
        "Duluth": "/location/GPE/city",
        "Monday": None,
    }


def test_weights_load_on_first_use_and_match_the_listed_types():
    pipe = spacy.blank("en").add_pipe("fine_types")
    entries = read_hierarchy(pretrained.find("en") / "types.txt")
    assert set(pipe.labels) == {entry.path for entry in entries}
    assert all(entry.description and len(entry.examples) >= 5 for entry in entries)
    assert not pipe.has_weights


def test_another_language_is_refused():
    nlp = spacy.blank("de")
    nlp.add_pipe("fine_types")
    with pytest.raises(UserError, match="bundled model is English"):
        nlp("Guten Tag")


@pytest.mark.parametrize(
    "text",
    [
        "He studied law at [the University of Oxford].",
        "He studied law at [the University of Oxford's] oldest college.",
        "He studied law at the [University\r\n   of  Oxford].",
        "HE STUDIED LAW AT THE [UNIVERSITY OF OXFORD]",
        "he studied law at the [university of oxford] lol",
    ],
)
def test_spans_as_an_ner_gives_them(pipe, text):
    assert types(pipe, text) == ["/organization/education/university"]


@pytest.mark.parametrize(
    ("label", "top"),
    [("PERSON", "/person"), ("PER", "/person"), ("GPE", "/location"), ("LOC", "/location")],
)
def test_the_upstream_label_raises_the_odds_of_its_type(pipe, label, top):
    def odds(label):
        doc = marked("I like [Madison].", label)
        scored = pipe.predictor.score_types([doc], [doc.ents])
        probability = scored.probabilities[0, pipe.labels.index(top)]
        return probability / (1 - probability)

    assert odds(label) > 3 * odds("")


def test_a_surname_gains_from_the_full_name_and_the_city_stays_apart(pipe):
    assert types(pipe, "Later, [Tillery] had lunch.") == ["/person"]
    text = "Senator [Rosa Tillery] voted for the bill. Later, [Tillery] had lunch."
    assert types(pipe, text) == ["/person/politician"] * 2
    text = (
        "President [George Washington] resigned. [Washington] was tired. We flew to [Washington]."
    )
    assert types(pipe, text) == ["/person/politician", "/person/politician", "/location/GPE/city"]


def test_a_users_types_replace_the_bundled_ones_for_good(tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("fine_types")
    nlp.initialize(
        lambda: toy.examples(
            nlp,
            {
                "He played for Arsenal.": {"Arsenal": "/club"},
                "It rained in Oslo.": {"Oslo": "/town"},
            },
        )
    )
    nlp.to_disk(tmp_path)
    pipe = spacy.load(tmp_path).get_pipe("fine_types")
    assert types(pipe, "She signed for [Real Madrid] and bought a flat in [Nairobi].") == [
        "/club",
        "/town",
    ]


def test_types_from_words_alone(tmp_path):
    (tmp_path / "types.txt").write_text(
        "/thing/drink | a beverage | tea; lemonade\n"
        "/thing/illness | a disease | measles; asthma\n/place\n"
    )
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("fine_types")
    nlp.config["initialize"]["components"]["fine_types"] = {
        "hierarchy": str(tmp_path / "types.txt")
    }
    optimizer = nlp.initialize()
    text = "Many people died of [cholera]. She drank some [beer]."
    assert types(pipe, text) == ["/thing/illness", "/thing/drink"]
    # Training on one type must not wipe out those that have only words.
    for _ in range(10):
        nlp.update(toy.examples(nlp, {"We drove to Oslo.": {"Oslo": "/place"}}) * 8, sgd=optimizer)
    assert types(pipe, text) == ["/thing/illness", "/thing/drink"]


def test_a_described_type_joins_the_bundled_ones(pipe):
    extended = spacy.blank("en").add_pipe("fine_types")
    extended.add_label(
        "/building/prison", "a prison or jail", ["Alcatraz", "Sing Sing", "Holloway Prison"]
    )
    assert types(extended, "He was held at [Folsom Prison].") == ["/building/prison"]
    text = "[Pele] flew from [Heathrow Airport] to [Lisbon], and stayed at the [Ritz Hotel]."
    assert types(extended, text) == types(pipe, text)


def test_load_finds_what_spacys_ner_cannot(complete):
    doc = complete(
        "The London-based\ndoctor treated Jean-Paul Sartre's son for malaria. It was a nice day."
    )
    assert [(ent.text, ent.label_) for ent in doc.ents] == [
        ("London", "/location"),
        ("Jean-Paul Sartre", "/person"),
        ("malaria", "/other"),
    ]
    assert doc.ents[2]._.fine_type == "/other/disease"
    assert [doc.ents for doc in complete.pipe(["", " ", "Thanks, that is all."])] == [(), (), ()]


def test_load_keeps_entities_and_fills_the_gaps(complete):
    doc = complete.make_doc("On Monday, Marie Curie left Warsaw for Paris.")
    doc.ents = [Span(doc, 1, 2, "DATE"), Span(doc, 4, 5, "PERSON", kb_id="Q7186")]
    for _ in range(2):
        doc = complete(doc)
        assert [(ent.text, ent.label_, ent.kb_id_, bool(ent._.fine_type)) for ent in doc.ents] == [
            ("Monday", "DATE", "", False),
            ("Curie", "PERSON", "Q7186", True),
            ("Warsaw", "/location", "", True),
            ("Paris", "/location", "", True),
        ]


def test_load_finds_every_mention_in_an_endless_sentence(complete):
    doc = complete("and then she moved to New Zealand , " * 150)
    assert [ent.text for ent in doc.ents] == ["New Zealand"] * 150


def test_the_finder_learns_only_from_fully_marked_text():
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_entities", config={"model": toy.MODELS["fast"]})
    partial = toy.examples(nlp, {toy.TEXT: {"Duluth": "/location/city"}}) * 5
    partial[0].reference.spans["fine_types"].attrs["partial"] = True
    data = toy.examples(nlp) + partial
    scores = toy.train(nlp, data, steps=60).evaluate(data)
    assert scores["fine_ents_f"] == scores["fine_mentions_f"] == 1
    assert toy.types(nlp(toy.TEXT)) == toy.SENTENCES[toy.TEXT]


def test_training_an_added_type_leaves_the_others(pipe):
    nlp = spacy.blank("en")
    extended = nlp.add_pipe("fine_types")
    extended.add_label("/event/meal")
    days = ("Taco Tuesday", "Burns Supper", "Pancake Night", "Sunday Roast")
    data = toy.examples(nlp, {f"We ate together on {day}.": {day: "/event/meal"} for day in days})
    optimizer = nlp.resume_training()
    for _ in range(30):
        nlp.update(data, sgd=optimizer)
    assert not extended.state.decoder.independent
    assert types(extended, "We ate together on [Taco Tuesday].") == ["/event/meal"]
    text = "The striker [Pele] flew from [Heathrow Airport] to [Lisbon] with [malaria]."
    assert types(extended, text) == types(pipe, text)


def test_a_description_alone_draws_on_the_bundled_types(tmp_path):
    (tmp_path / "types.txt").write_text(
        "/who/a | a politician\n/who/b | an athlete\n/where/c | a country\n/where/d | a river\n"
    )
    pipe = spacy.blank("en").add_pipe("fine_types")
    pipe.initialize(list, hierarchy=tmp_path / "types.txt")
    text = "We talked about [Barack Obama], [Roger Federer], [Ukraine] and the [Rhine]."
    assert types(pipe, text) == ["/who/a", "/who/b", "/where/c", "/where/d"]


def test_scores_do_not_depend_on_the_rest_of_the_batch():
    nlp = spacy_fnet.load()
    texts = (Path(__file__).parents[2] / "assets/texts.txt").read_text("utf-8").splitlines()
    alone, together = (
        [score for doc in docs for ent in doc.ents for score in ent._.fine_type_scores]
        for docs in (map(nlp, texts * 3), nlp.pipe(texts * 3))
    )
    assert alone == pytest.approx(together, abs=1e-5)
