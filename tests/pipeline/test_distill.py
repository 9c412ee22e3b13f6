import pytest
import spacy
import toy
from spacy.tokens import DocBin, Span
from spacy.training import Example

import spacy_fnet
from spacy_fnet.annotations import gold_mentions, is_partial, teacher_labels
from spacy_fnet.cli import distill
from spacy_fnet.io.shards import write_docs
from spacy_fnet.pipeline.teacher import Teacher


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(toy.SENTENCES))
    return tmp_path / "texts.txt"


def read(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def test_a_student_learns_from_soft_labels_alone(run_cli, tiny_pipeline, texts, tmp_path):
    assert run_cli("distill", tiny_pipeline, texts, tmp_path / "soft.spacy").exit_code == 0
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "fine_types",
        config={"model": toy.MODELS["fast"], "loss": {"@losses": "spacy_fnet.TreeSoftmax.v1"}},
    )
    docs = list(DocBin().from_disk(tmp_path / "soft.spacy").get_docs(nlp.vocab))
    data = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    optimizer = nlp.initialize(lambda: data)
    optimizer.learn_rate = 0.01
    for span in (span for doc in docs for span in doc.spans["fine_types"]):
        span.label_ = "/location/river"
    for _ in range(40):
        nlp.update(data, sgd=optimizer)
    assert nlp.evaluate(toy.examples(nlp))["fine_strict"] == 1


def test_only_partly_marked_text_is_completed():
    nlp = spacy_fnet.load()
    text = "Marie Curie left Warsaw for Paris."
    full, partial = (toy.examples(nlp, {text: {"Warsaw": "/mine"}})[0].reference for _ in range(2))
    partial.spans["fine_types"].attrs["partial"] = True
    Teacher(nlp, 2.0).label([full, partial])
    assert gold_mentions(full) == {(3, 4): ["/mine"]}
    assert list(gold_mentions(partial)) == [(0, 2), (3, 4), (5, 6)]
    assert not is_partial(partial)
    temperature, soft = teacher_labels(partial)[3, 4]
    assert (temperature, max(soft, key=soft.get)) == (2.0, "/location/GPE/city")
    assert sum(soft.values()) == pytest.approx(1, abs=0.01)


def test_an_interrupted_run_resumes(run_cli, tiny_pipeline, texts, tmp_path, monkeypatch):
    monkeypatch.setattr(distill, "PART_SIZE", 2)
    run_cli("distill", tiny_pipeline, texts, tmp_path / "whole.spacy")
    label, parts = Teacher.label, []

    def interrupted(teacher, docs):
        parts.append(docs[0].text)
        if len(parts) == 2:
            raise KeyboardInterrupt
        return label(teacher, docs)

    monkeypatch.setattr(Teacher, "label", interrupted)
    output = tmp_path / "soft.spacy"
    assert run_cli("distill", tiny_pipeline, texts, output).exit_code != 0
    assert not output.exists()
    assert run_cli("distill", tiny_pipeline, texts, output).exit_code == 0
    assert parts.count(toy.TEXT) == 1
    assert [*map(teacher_labels, read(output))] == [
        *map(teacher_labels, read(tmp_path / "whole.spacy"))
    ]
    assert not list(tmp_path.glob(".*"))


def test_a_teacher_that_cannot_find_mentions(run_cli, en_core_web_sm, texts, tmp_path):
    toy.trained("paper").to_disk(tmp_path / "teacher")
    arguments = ["distill", tmp_path / "teacher", texts, tmp_path / "soft.spacy"]
    assert "Add --pipeline" in run_cli(*arguments).stderr
    assert run_cli(*arguments, "--pipeline", "en_core_web_sm").exit_code == 0
    assert (5, 6) in teacher_labels(read(tmp_path / "soft.spacy")[0])


def test_calibrate_is_saved_and_training_discards_it(run_cli, tiny_pipeline, tmp_path):
    nlp = spacy.load(tiny_pipeline)
    nlp.to_disk(tmp_path / "model")
    wrong = {text: dict.fromkeys(names, "/person/artist") for text, names in toy.SENTENCES.items()}
    write_docs(
        [example.reference for example in toy.examples(nlp, wrong) * 20], tmp_path / "dev.spacy"
    )
    assert run_cli("calibrate", tmp_path / "model", tmp_path / "dev.spacy").exit_code == 0
    calibrated = spacy.load(tmp_path / "model")
    assert toy.types(calibrated(toy.TEXT)) == toy.SENTENCES[toy.TEXT]
    assert calibrated(toy.TEXT).ents[1]._.fine_type_scores[-1] < 0.5
    calibrated.update(toy.examples(calibrated))
    assert calibrated(toy.TEXT).ents[1]._.fine_type_scores[-1] > 0.9


@pytest.mark.parametrize(
    ("copies", "path", "message"),
    [(20, "/planet", "lacks, such as /planet"), (1, "/person/artist", "at least 20")],
)
def test_calibrate_refuses_and_leaves_the_pipeline(
    run_cli, tiny_pipeline, tmp_path, copies, path, message
):
    nlp = spacy.load(tiny_pipeline)
    nlp.to_disk(tmp_path / "model")
    state = (tmp_path / "model/fine_types/state.json").read_bytes()
    gold = {text: dict.fromkeys(names, path) for text, names in toy.SENTENCES.items()}
    write_docs([own.reference for own in toy.examples(nlp, gold) * copies], tmp_path / "dev.spacy")
    result = run_cli("calibrate", tmp_path / "model", tmp_path / "dev.spacy")
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert (tmp_path / "model/fine_types/state.json").read_bytes() == state


def test_distill_keeps_the_corpus_and_all_its_annotations(run_cli, en_core_web_sm, tmp_path):
    doc = toy.examples(spacy.blank("en"))[0].reference
    doc[0].tag_, doc.user_data["id"] = "MINE", 7
    doc.ents = [Span(doc, 1, 3, "WHO", kb_id="Q1")]
    (tmp_path / "corpus").mkdir()
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "corpus/a.spacy")
    for output in ("a.spacy", "new.spacy"):
        assert run_cli(
            "distill", "bundled", tmp_path / "corpus", tmp_path / "corpus" / output
        ).exit_code
    arguments = [tmp_path / "corpus", tmp_path / "soft.spacy", "--pipeline", "en_core_web_sm"]
    assert run_cli("distill", "bundled", *arguments).exit_code == 0
    stored = DocBin(store_user_data=True).from_disk(tmp_path / "soft.spacy")
    (soft,) = stored.get_docs(spacy.blank("en").vocab)
    assert (soft[0].tag_, soft.user_data, soft.ents[0].kb_id_) == ("MINE", {"id": 7}, "Q1")
    assert list(teacher_labels(soft)) == [(1, 3), (5, 6)]


def test_soft_labels_choose_the_softmax_and_the_hinge_says_that_it_ignores_them(tiny_pipeline):
    teacher = spacy.load(tiny_pipeline)
    docs = Teacher(teacher, 2.0).label([teacher.make_doc(text) for text in toy.SENTENCES])
    data = [Example(teacher.make_doc(doc.text), doc) for doc in docs]

    def student(**settings):
        nlp = spacy.blank("en")
        nlp.add_pipe("fine_types", config={"model": toy.MODELS["fast"], **settings})
        return toy.train(nlp, data, steps=1).get_pipe("fine_types")

    assert not student().state.decoder.independent
    with pytest.warns(UserWarning, match="only the teacher's best type"):
        student(loss={"@losses": "spacy_fnet.PartialHinge.v1"})
