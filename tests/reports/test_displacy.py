import re

import pytest
import spacy
import toy
from spacy.tokens import Span

import spacy_fnet
from spacy_fnet.reports.overlaps import MAX_ROWS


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


def underlined(spans, words):
    """For each underlined word, the rows beneath it and the labels that start there."""
    doc = spacy.blank("en")(" ".join(f"w{i}" for i in range(words)))
    doc.spans["all"] = [Span(doc, start, end, f"S{i}") for i, (start, end) in enumerate(spans)]
    _, *parts = re.split(r"\b(w\d+)\b", spacy_fnet.render(doc, spans_key="all"))
    return [
        (sorted({(int(top) - 40) // 17 for top in re.findall(r"top: (\d+)px", part)}), labels)
        for part in parts[1::2]
        for labels in [re.findall(r"S\d+", part)]
    ]


def test_a_chain_of_overlaps_takes_two_rows():
    assert underlined([(0, 2), (1, 3), (2, 4), (3, 5)], 6) == [
        ([0], ["S0"]),
        ([0, 1], ["S1"]),
        ([0, 1], ["S2"]),
        ([0, 1], ["S3"]),
        ([1], []),
        ([], []),
    ]


def test_deeply_nested_spans_keep_their_labels_on_a_page_of_linear_size():
    words = underlined([(i, 200 - i) for i in range(100)], 200)
    assert [labels for _, labels in words[:100]] == [[f"S{i}"] for i in range(100)]
    assert max(len(rows) for rows, _ in words) == MAX_ROWS + 1


def test_a_string_is_refused_with_the_right_call():
    with pytest.raises(TypeError, match=r"render\(nlp\(text\)\)"):
        spacy_fnet.render("Ada")
