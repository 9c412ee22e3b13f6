import re

import pytest
import spacy
import toy
from spacy.tokens import Span

import spacy_fnet


@pytest.fixture(scope="module")
def nlp(tiny_pipeline):
    return spacy.load(tiny_pipeline)


def marks(html):
    return re.findall(r"background: (.*?);.*?>\s*(.*?)\s*<span.*?>(.*?)<", html, re.DOTALL)


def test_colours_follow_the_top_level_type(nlp):
    html = spacy_fnet.render(nlp.pipe([toy.TEXT, "Cy Fenn painted Lisbon at dusk."]))
    ada, duluth, cy, lisbon = marks(html)
    assert (ada[1:], cy[1:]) == (("Ada Quill", "/person/politician"), ("Cy Fenn", "/person/artist"))
    assert ada[0] == cy[0] != duluth[0] == lisbon[0]
    assert html in html._repr_html_()


def test_a_span_keeps_its_types_and_colours_can_be_chosen(nlp):
    html = spacy_fnet.render(nlp(toy.TEXT)[3:], colors={"/location": "pink"})
    assert marks(html) == [("pink", "Duluth", "/location/city")] and "Ada" not in html


def test_many_overlapping_spans_are_all_drawn_once(nlp):
    doc = nlp.make_doc("Bank of Lisbon opened. " * 120)
    doc.spans["all"] = [
        Span(doc, start + skip, start + 3, label)
        for start in range(0, len(doc), 5)
        for skip, label in ((0, "OUTER"), (2, "INNER"))
    ]
    html = spacy_fnet.render(doc, spans_key="all")
    assert [html.count(word) for word in ("OUTER", "INNER", "Lisbon", "opened")] == [120] * 4


def test_a_string_is_refused_with_the_right_call():
    with pytest.raises(TypeError, match=r"render\(nlp\(text\)\)"):
        spacy_fnet.render("Ada")
