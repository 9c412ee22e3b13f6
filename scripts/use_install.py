"""Use an installed spacy-fnet: every command, the README's Python, and each extra that it has.

python use_install.py README [EXTRA...]

`check_install.py` runs this in a folder with a copy of assets/. Commands share one
process where they can, because importing torch takes longer than most of them.
"""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import spacy
from spacy.tokens import DocBin, Span

import spacy_fnet
from spacy_fnet.cli import COMMANDS
from spacy_fnet.io.shards import read_docs

SCRIPT = Path(sys.executable).with_name("spacy-fnet")
TEXT = "Senator Amy Klobuchar spoke in Duluth."
TYPE = "/person/politician"
TRAIN = "--paths.train train.spacy --paths.dev dev.spacy --training.max_steps 2"
commands_run: set[str] = set()


def attempt(line: str, module: str = "spacy_fnet") -> str:
    """Run a command, and return its error message if it fails."""
    print(f"$ python -m {module} {line}", flush=True)
    sys.argv = [module, *line.split()]
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as stop:
        return str(stop.code or "")
    return ""


def run(line: str, module: str = "spacy_fnet") -> None:
    if error := attempt(line, module):
        sys.exit(f"That command failed: {error}")
    if module == "spacy_fnet":
        commands_run.add(line.split()[0])


def expect(wanted: str, found: str) -> None:
    if wanted not in found:
        sys.exit(f"Expected {wanted!r} in {found!r}")


def read(name: str) -> str:
    return Path(name).read_text(encoding="utf-8")


def use_readme(readme: str) -> None:
    expect(TYPE, subprocess.check_output([SCRIPT, "annotate"], input=TEXT, text=True))
    namespace: dict[str, object] = {}
    for code in re.findall(r"^```python\n(.*?)^```", read(readme), re.MULTILINE | re.DOTALL):
        exec(code, namespace)
    expect(TYPE, spacy_fnet.render(spacy_fnet.load()(TEXT), page=True))


def use_commands() -> None:
    run("--help")
    for command in COMMANDS:
        run(f"{command} --help")
    commands_run.clear()
    for output in ("typed.jsonl", "typed.csv", "typed.html", "typed.spacy"):
        run(f"annotate text.txt -o {output}")
    run("annotate typed.spacy assets/texts.txt -o typed.jsonl.gz --workers 2")
    for output in ("typed.jsonl", "typed.csv", "typed.html"):
        expect(TYPE, read(output))
    run("convert assets/sample_train.txt train.spacy")
    run("convert assets/sample_dev.txt dev.spacy")
    run("label assets/texts.txt assets/gazetteer.csv distant.spacy")
    run("init transfer")
    run(f"train transfer.cfg -o model {TRAIN}", "spacy")
    run("review assets/texts.txt review.json --count 5")
    expect("predictions", read("review.json"))
    run("init correct")
    run(f"train correct.cfg -o corrected {TRAIN}", "spacy")
    run("calibrate model/model-last train.spacy")
    run("evaluate model/model-last dev.spacy --per-type -o scores.json --html report.html")
    expect("fine_strict", read("scores.json"))
    run("distill model/model-last assets/texts.txt soft.spacy --pipeline en_core_web_sm")
    run("induce assets/induction_sample.jsonl induced --sentences")
    expect("quarterback", spacy.load("induced")("Thomas Becker ran.").ents[0]._.induced_type)
    if missed := set(COMMANDS) - commands_run:
        sys.exit(f"Add the commands {sorted(missed)} to {__file__}.")


def use_large_doc() -> None:
    """An old srsly writes a group of so many spans, and then refuses to read it."""
    doc = spacy.blank("en")("Duluth " * 40_000)
    doc.spans["fine_types"] = [Span(doc, token.i, token.i + 1, "/location") for token in doc]
    DocBin(docs=[doc]).to_disk("large.spacy")
    [doc] = read_docs(Path("large.spacy"), doc.vocab)
    expect("/location", doc.spans["fine_types"][39_999].label_)


def use_parquet() -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    times = arrow.array([1_700_000_000_000_000_001], arrow.timestamp("ns"))
    parquet.write_table(arrow.table({"text": [TEXT], "time": times}), "text.parquet")
    run("annotate text.parquet -o from_parquet.jsonl")
    expect(TYPE, read("from_parquet.jsonl"))
    run("annotate text.parquet -o typed.parquet")
    expect(TYPE, json.dumps(parquet.read_table("typed.parquet")["ents"].to_pylist()))


def use_ray() -> None:
    # Ray sets up its process, so it gets one of its own.
    subprocess.run(
        [SCRIPT, "annotate", "text.txt", "-o", "ray.jsonl", "--ray", "-n", "1"], check=True
    )
    expect(TYPE, read("ray.jsonl"))


def use_transformers() -> None:
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"[PAD]": 0, "[UNK]": 1}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=512
    ).save_pretrained("encoder")
    config = transformers.BertConfig(
        vocab_size=2, hidden_size=12, num_hidden_layers=1, intermediate_size=8
    )
    transformers.BertModel(config).save_pretrained("encoder")
    encoder = "--components.fine_types.model.name encoder"
    run("init transformer")
    run(f"train transformer.cfg -o large {TRAIN} {encoder}", "spacy")
    run("evaluate large/model-last dev.spacy")


def use_no_extras() -> None:
    """What needs an extra names it."""
    expect("spacy-fnet[parquet]", attempt("annotate text.txt -o typed.parquet"))
    expect("spacy-fnet[ray]", attempt("annotate text.txt -o ray.jsonl --ray"))
    model = {"@architectures": "spacy_fnet.TransformerTyper.v1", "name": "encoder"}
    try:
        spacy.blank("en").add_pipe("fine_types", config={"model": model})
    except ValueError as error:
        expect("spacy-fnet[transformers]", str(error))
    else:
        sys.exit("A transformer was built without its extra.")


def main(readme: str, *extras: str) -> None:
    expect(sys.prefix, spacy_fnet.__file__)
    Path("text.txt").write_text(TEXT, encoding="utf-8")
    use_readme(readme)
    use_commands()
    use_large_doc()
    for extra in extras or ["no_extras"]:
        globals()[f"use_{extra}"]()


if __name__ == "__main__":
    main(*sys.argv[1:])
