"""Convert a named corpus, or a folder of the user's files, and write the config that suits it."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import typer
from fetch_assets import fetch_assets
from spacy.cli._util import parse_config_overrides
from spacy.util import load_config
from spacy.vocab import Vocab

from spacy_fnet.io.shards import read_docs, write_docs

DOWNLOADS = Path("assets/downloads")
MULTICONER_TYPES = Path("assets/multiconer_types.txt")


@dataclass
class Source:
    """A folder with files named `train`, `dev`, `test` and `hierarchy`, after `prefix`."""

    folder: Path
    prefix: str = ""
    lang: str = "en"
    hierarchy: Path | None = None
    config: str = ""
    steps: int = 0  # for a corpus that is larger than the configs expect

    def find(self, name: str) -> Path | None:
        start = f"{self.prefix}{name}."
        found = [
            path for path in sorted(self.folder.glob("*")) if path.name.lower().startswith(start)
        ]
        if len(found) > 1:
            sys.exit(f"Error: both {found[0]} and {found[1]} could be the {name} file. Keep one.")
        return found[0] if found else None


SOURCES = {
    "sample": Source(Path("assets"), "sample_", hierarchy=Path("assets/hierarchy.txt")),
    "fewnerd": Source(DOWNLOADS / "fewnerd", config="fast", steps=10_000),
    "multiconer-en": Source(DOWNLOADS / "multiconer", "en_", "en", MULTICONER_TYPES),
    "multiconer-de": Source(DOWNLOADS / "multiconer", "de_", "de", MULTICONER_TYPES),
    "multiconer-zh": Source(DOWNLOADS / "multiconer", "zh_", "zh", MULTICONER_TYPES),
    "figer": Source(DOWNLOADS / "figer", config="paper", steps=60_000),
    "ontonotes": Source(DOWNLOADS / "ontonotes", config="paper", steps=10_000),
    "bbn": Source(DOWNLOADS / "bbn", config="paper", steps=5_000),
}


def main(
    corpus: str, output: Path, config: str = "auto", lang: str = "en", overrides: str = ""
) -> None:
    source = SOURCES.get(corpus) or Source(Path(corpus), lang=lang)
    source.hierarchy = source.hierarchy or source.find("hierarchy")
    changes = read_overrides(overrides)
    if config == "auto":
        config = source.config or ("transfer" if source.lang == "en" else "transformer")
    if not (config_path := Path(f"configs/{config}.cfg")).exists():
        sys.exit(f"Error: there is no {config_path}. Name a file in configs/, without .cfg.")
    fetch_assets(source.folder, source.prefix)
    convert_all(source, output)
    filled = load_config(config_path, overrides=settings(source, config) | changes)
    filled.to_disk(output / "config.cfg", interpolate=False)


def read_overrides(text: str) -> dict[str, object]:
    """A value runs up to the next `section.name=`, so it may hold spaces, in quotes or not."""
    before, *pairs = re.split(r"(?:^|\s)(\w+(?:\.[\w-]+)+)=", text)
    if before.strip():
        sys.exit(f"Error: {before!r} is not an override. Write one as training.max_steps=5000.")
    values = (value.strip().strip("'") for value in pairs[1::2])
    return parse_config_overrides([f"--{k}={v}" for k, v in zip(pairs[::2], values, strict=True)])


def convert_all(source: Source, output: Path) -> None:
    train, dev, test = map(source.find, ("train", "dev", "test"))
    if train is None:
        sys.exit(
            f"Error: {source.folder} has no {source.prefix}train.* file. The corpus is a folder "
            f"or one of {', '.join(SOURCES)}; docs/training.md says which files each needs."
        )

    def convert(path: Path, name: str, *options: str | Path) -> None:
        if source.hierarchy:
            options += ("--hierarchy", source.hierarchy)
        command = ["convert", path, output / f"{name}.spacy", "--lang", source.lang, *options]
        if subprocess.run([sys.executable, "-m", "spacy_fnet", *command]).returncode:
            sys.exit(1)

    # As in the paper, a missing dev set is a tenth of the test set.
    set_aside = () if dev else ("--dev", output / "dev.spacy")
    convert(train, "train", *(() if test else set_aside))
    if dev:
        convert(dev, "dev")
    if test:
        convert(test, "test", *set_aside)
    else:
        print("There is no test file, so `evaluate` will score the dev set.")
        write_docs(read_docs(output / "dev.spacy", Vocab()), output / "test.spacy")


def settings(source: Source, config: str) -> dict[str, object]:
    chosen: dict[str, object] = {"nlp.lang": source.lang}
    if source.hierarchy:
        chosen["paths.hierarchy"] = str(source.hierarchy)
    if source.steps:
        chosen |= {
            "training.max_steps": source.steps,
            "training.eval_frequency": source.steps // 20,
        }
        chosen["training.patience"] = 0
    if config == "paper" and source.lang == "en":
        chosen["paths.vectors"] = "en_core_web_lg"
    if config == "transformer" and source.lang != "en":
        chosen["components.fine_types.model.name"] = "FacebookAI/xlm-roberta-base"
    return chosen


if __name__ == "__main__":
    typer.run(main)
