"""Convert a named corpus, or a folder of the user's files, and write the config that suits it."""

import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import typer
from spacy.cli._util import parse_config_overrides
from spacy.util import load_config
from spacy.vocab import Vocab

from spacy_fnet.corpus.shards import read_docs, write_docs

DOWNLOADS = Path("assets/downloads")
MULTILINGUAL = {"components.fine_types.model.name": "FacebookAI/xlm-roberta-base"}


@dataclass
class Source:
    """A folder with files named `train`, `dev`, `test` and `hierarchy`, after `prefix`."""

    folder: Path
    prefix: str = ""
    lang: str = "en"
    config: str = ""
    overrides: dict[str, str] = field(default_factory=dict)
    hierarchy: Path | None = None

    def find(self, name: str) -> Path | None:
        found = [
            path
            for path in sorted(self.folder.glob("*"))
            if path.name.lower().startswith(f"{self.prefix}{name}.")
        ]
        if len(found) > 1:
            sys.exit(
                f"Error: {self.folder} has both {found[0].name} and {found[1].name}. Keep one."
            )
        return found[0] if found else None


MULTICONER_TYPES = Path("assets/multiconer_types.txt")
SOURCES = {
    "sample": Source(Path("assets"), "sample_", hierarchy=Path("assets/hierarchy.txt")),
    "fewnerd": Source(DOWNLOADS / "fewnerd", config="fast"),
    **{
        f"multiconer-{lang}": Source(
            DOWNLOADS / "multiconer", f"{lang}_", lang, hierarchy=MULTICONER_TYPES
        )
        for lang in ("en", "de", "zh")
    },
    **{
        name: Source(
            DOWNLOADS / name, config="paper", overrides={"paths.vectors": "en_core_web_lg"}
        )
        for name in ("figer", "ontonotes", "bbn")
    },
}


def main(
    corpus: str, output: Path, config: str = "auto", lang: str = "en", overrides: str = ""
) -> None:
    source = SOURCES.get(corpus) or Source(Path(corpus), lang=lang)
    train, dev, test = map(source.find, ("train", "dev", "test"))
    if train is None:
        sys.exit(
            f"Error: {source.folder} has no {source.prefix}train.* file. For a public corpus, "
            f"run `spacy project assets`. The corpus is a folder, or one of: {', '.join(SOURCES)}."
        )
    hierarchy = source.hierarchy or source.find("hierarchy")

    def convert(path: Path, name: str, *options: str | Path) -> None:
        options += ("--lang", source.lang, *(("--hierarchy", hierarchy) if hierarchy else ()))
        command = ["-m", "spacy_fnet", "convert", path, output / f"{name}.spacy", *options]
        if subprocess.run([sys.executable, *command]).returncode:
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

    settings = {"nlp.lang": source.lang, "paths.hierarchy": str(hierarchy) if hierarchy else None}
    if config in ("auto", source.config):
        config = source.config or ("transfer" if source.lang == "en" else "transformer")
        settings |= source.overrides
    if config == "transformer" and source.lang != "en":
        settings |= MULTILINGUAL
    settings |= parse_config_overrides([f"--{change}" for change in shlex.split(overrides)])
    load_config(f"configs/{config}.cfg", overrides=settings).to_disk(
        output / "config.cfg", interpolate=False
    )


if __name__ == "__main__":
    typer.run(main)
