"""`spacy-fnet evaluate`: scores and error analysis."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from ..io.files import atomic_output

BUNDLED = "bundled"


def evaluate(
    pipeline: Annotated[
        str, typer.Argument(help=f"A pipeline's folder or package, or `{BUNDLED}`.")
    ],
    data: Annotated[Path, typer.Argument(help="A typed corpus, as `convert` writes it.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the scores to this JSON file.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write a report to this HTML file.")] = None,
    train: Annotated[
        Path | None, typer.Option(help="The training corpus, to score seen and unseen names apart.")
    ] = None,
    per_type: Annotated[bool, typer.Option("--per-type", help="Print each type's scores.")] = False,
) -> None:
    """Score a pipeline on a typed corpus, and analyse its errors."""
    _check_outputs([path for path in (output, html) if path], [data, train], Path(pipeline))

    from spacy.vocab import Vocab

    from ..annotations import gold_mentions
    from ..corpus.examples import create_corpus
    from ..io.shards import read_docs
    from ..pipeline.loading import load_pipeline
    from ..reports.analysis import name_key
    from ..reports.evaluation import as_page, as_text, evaluate_pipeline

    nlp = load_pipeline(None if pipeline == BUNDLED and not Path(pipeline).exists() else pipeline)
    names = None
    if train:
        names = {
            name_key(doc[start:end].text)
            for doc in read_docs(train, Vocab())
            for start, end in gold_mentions(doc)
        }
        if not names:
            raise UserError("This corpus has no typed mention, so no name would be seen.", train)
    evaluation = evaluate_pipeline(nlp, create_corpus(data)(nlp), names)
    # The files come first: a closed pipe or a console that can't show a name must not lose them.
    if output:
        _write(output, json.dumps(evaluation.metrics, indent=2, ensure_ascii=False) + "\n")
    if html:
        _write(html, as_page(evaluation, pipeline, str(data)))
    print(as_text(evaluation.metrics, per_type))
    for path in filter(None, (output, html)):
        print(f"Wrote {path}.")


def _check_outputs(outputs: list[Path], corpora: list[Path | None], pipeline: Path) -> None:
    taken = [path.resolve() for path in corpora if path]
    for path in outputs:
        if path.exists() and not path.is_file():
            raise UserError("This is not a file. Name a file to write.", path)
        is_pipeline_file = path.exists() and _is_loaded(path, pipeline)
        if path.resolve() in taken or path.suffix == ".spacy" or is_pipeline_file:
            raise UserError("Writing here would overwrite an input or the other output.", path)
        taken.append(path.resolve())


def _is_loaded(path: Path, pipeline: Path) -> bool:
    """Scores may be kept beside a pipeline's own files, but not in place of one."""
    path, pipeline = path.resolve(), pipeline.resolve()
    if path.parent == pipeline:
        return path.name in ("meta.json", "config.cfg", "tokenizer")
    return path.is_relative_to(pipeline)


def _write(path: Path, content: str) -> None:
    with atomic_output(path) as draft:
        draft.write_text(content, encoding="utf-8", errors="replace")
