"""spaCy's own commands, on each shipped config."""

from pathlib import Path

import pytest
import spacy
import toy
from spacy.cli._util import app
from typer.testing import CliRunner

from spacy_fnet.io.shards import write_docs

CONFIGS = sorted((Path(__file__).parents[2] / "configs").glob("*.cfg"))


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_spacys_commands_and_further_training(config, tiny_encoder, tmp_path):
    data = tmp_path / "data.spacy"
    write_docs([own.reference for own in toy.examples(spacy.blank("en"))], data)
    settings = {"paths.train": str(data), "paths.dev": str(data), "training.max_steps": 2}
    loaded = spacy.util.load_config(config)
    model = loaded["components"]["fine_types"]["model"]
    settings |= {
        f"components.fine_types.model.{key}": str(tiny_encoder)
        for key in ("name", "pieces")
        if key in model
    }
    settings |= {"paths.vectors": "null"} if "vectors" in loaded["paths"] else {}
    options = [str(part) for key, value in settings.items() for part in (f"--{key}", value)]

    def run(*words):
        return CliRunner().invoke(app, [*map(str, words), *options], catch_exceptions=False).output

    assert "Config is valid" in run("debug", "config", config)
    assert "Corpus is loadable" in run("debug", "data", config, "--no-format")
    assert "model looks good" in run("debug", "model", config, "fine_types")
    assert "Saving label data" in run("init", "labels", config, tmp_path / "labels")
    run("train", config, "-o", tmp_path / "out")

    data.unlink()
    nlp = spacy.load(tmp_path / "out/model-last")
    examples = toy.examples(nlp)
    assert nlp.update(examples, sgd=nlp.resume_training())["fine_types"] >= 0
    examples = toy.examples(nlp, {"The Gull set sail.": {"Gull": "/ship"}})
    nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    assert "/ship" in nlp.get_pipe("fine_types").labels
