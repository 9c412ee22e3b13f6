import gzip
import json

import pytest
import spacy

import spacy_fnet
from recipe import stages
from recipe.evidence import Memory
from recipe.memory import load_table
from recipe.taxonomy import DATA, PATH, TABLE, read_rows

# Each type's example names, under a label that stands for the type.
LISTED = {
    name: terms.split("; ")[0]
    for kind, terms in read_rows(DATA / "nouns.tsv")
    if kind in PATH
    for name in TABLE[PATH[kind]]["examples"].split("; ")
} | {"Ardle Vale": "valley", "Ada Quill": "politician"}
ARTICLE = {
    "title": "Nordby Savings (company)",
    "text": "Nordby Savings (NBSV) is a Danish bank based in Ribe. It has forty shops.",
    "length": 9000,
}
NEWS = '* [Lisbon](https://example.org/l "Lisbon") elects Ada Quill as its mayor in Portugal.'
COLUMNS = "Ada\t{0}\nQuill\t{1}\nleft\tO\nLisbon\t{2}\n.\tO\n\n"
FEWNERD = COLUMNS.format("person-politician", "person-politician", "location-GPE")
TURN = {"text": "Book a table in Ribe", "spans": [{"start": 16, "end": 20, "label": "city"}]}
FILES = {
    "names/dbpedia_classes.tsv": "name\tlabel\tprominence\n"
    + "".join(f"{name}\t{label}\t\n" for name, label in LISTED.items()),
    **{
        f"wikipedia/{part}.jsonl": json.dumps(ARTICLE)
        for part in ("core", "simple", "recent", "tail")
    },
    **{
        f"raw/{name}.jsonl": json.dumps(
            {"text": NEWS if name == "current_events" else ARTICLE["text"]}
        )
        for name in ("current_events", "press_releases", "football", "law")
    },
    **{f"fewnerd/{part}.txt": FEWNERD * 12 for part in ("train", "dev", "extra")},
    "marked/tweets_broad.conll": COLUMNS.format("B-PER", "I-PER", "B-LOC"),
    "marked/tweets_wnut.conll": COLUMNS.format("B-person", "I-person", "B-location"),
    **{f"marked/{name}.jsonl": json.dumps(TURN) for name in ("dialogue", "commands")},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory, tiny_encoder, en_core_web_sm):
    data, work = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("work")
    for name, content in FILES.items():
        (data / name).parent.mkdir(exist_ok=True)
        (data / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    model = {"pieces": str(tiny_encoder), "embedding_width": 16, "width": 32, "hidden_width": 32}
    overrides = {f"components.fine_types.model.{key}": value for key, value in model.items()}
    overrides |= {"training.max_steps": 60, "training.batcher.size": 2000}
    overrides |= {"training.optimizer.learn_rate.initial_rate": 0.02}
    overrides |= {"training.optimizer.learn_rate.warmup_steps": 5}
    arguments = (data, work, "en_core_web_sm", str(tiny_encoder), 0.002, overrides)
    return arguments, stages.Stages(*arguments).model()


def test_the_model_has_every_type_and_has_learned_to_use_its_memory(built):
    nlp = spacy_fnet.load(pretrained=str(built[1]))
    assert set(nlp.get_pipe("fine_types").labels) == set(TABLE)
    doc = nlp("Angela Merkel flew to Kenya.")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [
        ("Angela Merkel", "/person"),
        ("Kenya", "/location"),
    ]
    pipe = spacy.blank("en").add_pipe(
        "fine_types", config={"pretrained": str(built[1]), "scheme": "fewnerd"}
    )
    assert len(pipe.labels) == 66 + 8


def test_the_memory_has_lists_articles_and_aliases(built):
    memory = Memory(load_table(stages.Stages(*built[0]).memory(more_names=True)))
    names = ("ARDLE VALE", "the Nordby Savings", "NBSV", "Quill", "Pfizer Inc.", "Zzyzzx Qq")
    assert [memory.best(name)[0].rpartition("/")[2] for name in names] == [
        *("location", "bank", "bank", "person", "pharmaceutical", "")
    ]


def test_a_rerun_trains_nothing_and_changed_data_trains_a_new_teacher(built, monkeypatch):
    def refuse(*arguments):
        raise RuntimeError("trained again")

    monkeypatch.setattr(stages, "train_teacher", refuse)
    monkeypatch.setattr(stages, "train_student", refuse)
    assert stages.Stages(*built[0]).finished_student().is_dir()
    changed = FEWNERD.replace("Lisbon", "Porto").encode()
    (built[0][0] / "fewnerd/train.txt.gz").write_bytes(gzip.compress(changed))
    with pytest.raises(RuntimeError, match="trained again"):
        assert stages.Stages(*built[0]).teacher
