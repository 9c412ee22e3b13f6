from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli import evaluate
from spacy.util import load_config

BRIEF = "--vars.overrides 'training.max_steps=10 training.eval_frequency=10'"


def test_every_entry_point_resolves():
    points = distribution("spacy-fnet").entry_points
    assert len(points) > 10
    assert all(callable(point.load()) for point in points)


def test_train_evaluate_and_package_agree(shell):
    shell(f"python -m spacy project run train . {BRIEF}")
    shell("python -m spacy project run evaluate")
    best = Path("training/model-best")
    trained = srsly.read_json(best / "meta.json")["performance"]
    ours = srsly.read_json("metrics/test.json")
    theirs = evaluate(str(best), Path("corpus/data/test.spacy"))
    for key in ("fine_strict", "fine_macro_f", "fine_micro_f"):
        assert trained[key] == pytest.approx(ours[key]) == pytest.approx(theirs[key])
    assert ours["fine_strict"] > 0.8
    assert srsly.read_json(best / "fine_types/state.json")["trained"]["calibration"]

    shell(f"python -m spacy package {best} packages --name mine --version 1.0 --build none")
    packaged = Path("packages/en_mine-1.0")
    assert "spacy-fnet" in str(srsly.read_json(packaged / "meta.json")["requirements"]).replace(
        "_", "-"
    )
    assert spacy.load(packaged / "en_mine/en_mine-1.0").get_pipe("fine_types").has_weights


def test_a_folder_of_the_users_files_trains_a_complete_pipeline(shell):
    shell("mkdir 'my data' && cp assets/sample_train.txt 'my data/Train.txt'")
    shell(f"python -m spacy project run train-entities . --vars.corpus 'my data' {BRIEF}")
    doc = spacy.load("training/model-best")("The chemist Lise Meitner moved to Sweden.")
    assert [ent._.fine_type for ent in doc.ents] == ["/person/scientist", "/location/country"]


def test_the_papers_protocol_trains_each_variant(shell):
    overrides = "--vars.overrides 'training.max_steps=1 paths.vectors=null'"
    shell(f"python -m spacy project run paper . --vars.seeds 1 {overrides}")
    results = srsly.read_json("metrics/paper.json")
    settings = {
        name: load_config(Path(result["pipeline"], "config.cfg"))["components"]["fine_types"]
        for name, result in results.items()
    }
    assert [own["loss"]["all_clean"] for own in settings.values()] == [False, True, False]
    assert [own["model"]["mention_width"] for own in settings.values()] == [200, 200, 0]
