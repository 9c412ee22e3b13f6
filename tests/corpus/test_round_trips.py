"""Random docs, written in each format, must be recognised and read back as they were."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_fnet.corpus.formats import FORMATS

TYPES = ["/person/actor", "/location/park", "/art/film"]
WORD = st.sampled_from(["Zoë", "O", "#", "{", '"', "it", "7", ",", "北京", "ran", "🎉", "_"])


class Sample:
    """One sentence, in the shapes that the formats are made of."""

    def __init__(self, words, mentions):
        self.words, self.mentions = words, mentions
        self.text = " ".join(words)
        self.by_token = [(start, end, path) for (start, end), (path,) in mentions.items()]

    def __repr__(self):
        return f"Sample({self.words}, {self.mentions})"

    def by_character(self, length=len):
        return [
            (length(" ".join([*self.words[:s], ""])), length(" ".join(self.words[:e])), path)
            for s, e, path in self.by_token
        ]

    def quoted(self, length=len):
        names = [" ".join(self.words[start:end]) for start, end in self.mentions]
        return [(*span, name) for span, name in zip(self.by_character(length), names, strict=True)]

    def tags(self, first="B-{path}", rest="I-{path}", outside="O"):
        tags = [outside] * len(self.words)
        for start, end, path in self.by_token:
            names = {"path": path, "dashed": path[1:].replace("/", "-"), "id": start + 1}
            tags[start:end] = [first.format(**names)] + [rest.format(**names)] * (end - start - 1)
        return tags

    def lines(self, template, *tags):
        pairs = enumerate(zip(self.words, self.tags(*tags), strict=True), 1)
        return [template.format(n=n, word=word, tag=tag) for n, (word, tag) in pairs] + [""]


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def keyed(keys, rows):
    return [dict(zip(keys.split(), row, strict=True)) for row in rows]


def lines(write):
    return lambda corpus: "\n".join(line for sample in corpus for line in write(sample))


def json_lines(write):
    return lines(lambda sample: [json.dumps(write(sample), ensure_ascii=False)])


def json_array(write):
    return lambda corpus: json.dumps(list(map(write, corpus)), indent=1)


def table(header, write):
    def as_csv(corpus):
        text = io.StringIO()
        rows = [row for number, sample in enumerate(corpus) for row in write(number, sample)]
        csv.writer(text, lineterminator="\n").writerows([header, *rows])
        return text.getvalue()

    return as_csv


def as_inline(s):
    words = list(s.words)
    for start, end, path in s.by_token:
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]({path})"
    return [" ".join(words)]


def as_open_entity(s):
    rows = [(s.words[:a], " ".join(s.words[a:b]), s.words[b:], [y]) for a, b, y in s.by_token]
    return map(json.dumps, keyed("left_context_token mention_span right_context_token y_str", rows))


def as_label_studio(s):
    values = keyed("start end labels text", [(a, b, [y], t) for a, b, y, t in s.quoted(utf16)])
    return {"data": {"body": s.text}, "annotations": [{"result": [{"value": v} for v in values]}]}


def as_spacy_json(s):
    tokens = keyed("orth ner", zip(s.words, s.tags(), strict=True))
    return {"paragraphs": [{"sentences": [{"tokens": tokens}]}]}


def as_webanno(corpus):
    rows, place = ["#FORMAT=WebAnno TSV 3.3", "#T_SP=webanno.custom.Entity|kind", ""], 0
    for s in corpus:
        rows += ["", f"#Text={s.text}"]
        for word, tag in zip(s.words, s.tags("{path}[{id}]", "{path}[{id}]", "_"), strict=True):
            escaped = word.replace("_", r"\_")
            rows.append(f"1-1\t{place}-{place + utf16(word)}\t{escaped}\t{tag}\t")
            place += utf16(word) + 1
    return "\n".join(rows)


TEXT_WRITERS = {
    "afet": json_lines(
        lambda s: {"tokens": s.words, "mentions": keyed("start end labels", s.by_token)}
    ),
    "annotate": json_lines(
        lambda s: {"text": s.text, "ents": keyed("start end fine_type text", s.quoted())}
    ),
    "classic": json_array(lambda s: [s.text, {"entities": s.by_character()}]),
    "conll": lines(lambda s: ["# id 1a\tdomain=en", *s.lines("{word} _ _ {tag}")]),
    "conll numbered": lines(lambda s: s.lines("{n}\t{word}\t{tag}\tO", "{path}-B", "{path}-I")),
    "conll tag first": lines(lambda s: s.lines("{tag}\t{word}", "B_{path}", "I_{path}")),
    "conll universal": lines(lambda s: s.lines("{n}\t{word}\t_\t_\t_\t_\t0\t_\t_\tNER={tag}")),
    "conll csv": table(
        ["Sentence #", "Word", "Tag"],
        lambda n, s: zip([n, *[""] * len(s.words)], s.words, s.tags(), strict=False),
    ),
    "doccano": json_lines(lambda s: {"text": s.text, "label": s.by_character()}),
    "fewnerd": lines(lambda s: s.lines("{word}\t{tag}", "{dashed}", "{dashed}")),
    "gliner": json_array(
        lambda s: {"tokenized_text": s.words, "ner": [[a, b - 1, y] for a, b, y in s.by_token]}
    ),
    "inline": lines(as_inline),
    "labelstudio": json_array(as_label_studio),
    "openentity": lines(as_open_entity),
    "prodigy": json_lines(
        lambda s: {"text": s.text, "spans": keyed("start end label", s.by_character())}
    ),
    "shimaoka": lines(lambda s: [f"{a}\t{b}\t{s.text}\t{y}\tfeature" for a, b, y in s.by_token]),
    "spacyjson": json_array(as_spacy_json),
    "tokens": json_lines(lambda s: {"tokens": s.words, "ner_tags": s.tags()}),
    "tokens csv": table(["tokens", "ner_tags"], lambda _, s: [[s.words, s.tags()]]),
    "webanno": as_webanno,
    "wikiner": lines(lambda s: [" ".join(s.lines("{word}|NN|{tag}"))]),
}


def write_brat(corpus, folder):
    (folder / "a.txt").write_bytes(corpus[0].text.encode())
    rows = [f"T{a}\t{y} {a} {b}\t{text}\n" for a, b, y, text in corpus[0].quoted()]
    (folder / "a.ann").write_bytes("".join(rows).encode())
    return folder / "a.ann", corpus[:1]


def write_parquet(corpus, folder):
    arrow, parquet = map(pytest.importorskip, ["pyarrow", "pyarrow.parquet"])
    rows = keyed("tokens ner_tags", [(s.words, s.tags()) for s in corpus])
    parquet.write_table(arrow.Table.from_pylist(rows), folder / "a")
    return folder / "a", corpus


def write_spacy(corpus, folder):
    docs = [Doc(Vocab(), s.words) for s in corpus]
    for doc, s in zip(docs, corpus, strict=True):
        doc.ents = [Span(doc, *span) for span in s.by_token]
    DocBin(docs=docs).to_disk(folder / "a.spacy")
    return folder / "a.spacy", corpus


FILE_WRITERS = {"brat": write_brat, "parquet": write_parquet, "spacy": write_spacy}


@st.composite
def samples(draw):
    words, mentions = draw(st.lists(WORD, max_size=2)), {}
    for name in draw(st.lists(st.lists(WORD, min_size=1, max_size=3), min_size=1, max_size=3)):
        mentions[len(words), len(words) + len(name)] = (draw(st.sampled_from(TYPES)),)
        words += [*name, draw(WORD)]
    # Columns are told apart by their content, so one word must be plainly a word.
    return Sample([*words, "Yes"], mentions)


CORPORA = st.lists(samples(), min_size=1, max_size=3, unique_by=lambda sample: sample.text)


def check(result, name, corpus):
    found, docs, _ = result
    assert found == name.split()[0]
    assert [(doc.words, doc.mentions, doc.partial) for doc in docs] == [
        (sample.words, sample.mentions, False) for sample in corpus
    ]


def test_every_format_has_a_writer_here():
    assert {name.split()[0] for name in TEXT_WRITERS | FILE_WRITERS} == set(FORMATS)


@pytest.mark.parametrize("name", TEXT_WRITERS)
@settings(max_examples=20)
@given(
    corpus=CORPORA,
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    zipped=st.booleans(),
)
def test_text_formats(read_corpus, tmp_path_factory, name, corpus, newline, encoding, zipped):
    data = TEXT_WRITERS[name](corpus).replace("\n", newline).encode(encoding)
    path = tmp_path_factory.mktemp("in") / ("corpus.gz" if zipped else "corpus")
    path.write_bytes(gzip.compress(data) if zipped else data)
    check(read_corpus(path), name, corpus)


@pytest.mark.parametrize("name", FILE_WRITERS)
@settings(max_examples=10)
@given(corpus=CORPORA)
def test_other_formats(read_corpus, tmp_path_factory, name, corpus):
    path, written = FILE_WRITERS[name](corpus, tmp_path_factory.mktemp("in"))
    check(read_corpus(path), name, written)


@pytest.mark.parametrize("name", ["shimaoka", "openentity"])
def test_a_sentence_is_merged_even_where_its_lines_are_apart(read_corpus, tmp_path, name):
    first = Sample(["Ann", "left", "Rome"], {(0, 1): ("/person",), (2, 3): ("/place",)})
    second = Sample(["Bo", "ran"], {(0, 1): ("/person",)})
    early, late, other = TEXT_WRITERS[name]([first, second]).split("\n")
    (tmp_path / "in").write_text("\n".join([early, other, late]))
    check(read_corpus(tmp_path / "in"), name, [first, second])
