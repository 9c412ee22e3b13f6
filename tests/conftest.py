import io
import os
import sys
from types import SimpleNamespace

import pytest
import spacy
import toy
from hypothesis import settings
from tokenizers import Tokenizer, models, pre_tokenizers

from spacy_fnet.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def en_core_web_sm():
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed: python -m spacy download en_core_web_sm")
    return spacy.load("en_core_web_sm")


@pytest.fixture
def run_cli(monkeypatch, capsys):
    def run(*args, input=None):
        monkeypatch.setattr(sys, "argv", ["spacy-fnet", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((input or "").encode())))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        stdout, stderr = capsys.readouterr()
        status = stop.value.code or 0
        if isinstance(status, str):
            status, stderr = 1, stderr + status
        return SimpleNamespace(exit_code=status, stdout=stdout, stderr=stderr)

    return run


@pytest.fixture(scope="session")
def tiny_pipeline(tmp_path_factory):
    """A saved pipeline that finds the names in `toy.SENTENCES` by rule, and types them."""
    nlp = toy.trained("paper")
    toy.add_ruler(nlp)
    path = tmp_path_factory.mktemp("tiny") / "pipeline"
    nlp.to_disk(path)
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A tiny BERT that takes a piece for each byte, which is the worst case for length."""
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    alphabet = ["[PAD]", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: row for row, piece in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=512
    ).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(alphabet), num_hidden_layers=1, **sizes)
    transformers.set_seed(0)
    model = transformers.BertModel(config)
    model.embeddings.position_embeddings.weight.data.zero_()
    model.save_pretrained(folder)
    return folder
