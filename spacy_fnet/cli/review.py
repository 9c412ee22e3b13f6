"""`spacy-fnet review`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from .annotate import SOME_REJECTED
from .options import Encoding

MAX_COUNT = 5000

Tool = StrEnum("Tool", ["labelstudio", "prodigy", "doccano"])


def review(
    texts: Annotated[Path, typer.Argument(help="A file or folder, as `annotate` reads them.")],
    output: Annotated[Path, typer.Argument(help="The file for the annotation tool to import.")],
    pipeline: Annotated[
        str | None,
        typer.Option(
            "--pipeline", "-p", help="A pipeline's name or folder. Default: the bundled one."
        ),
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=MAX_COUNT, help="Mentions to pick.")] = 300,
    format: Annotated[
        Tool | None,
        typer.Option(
            case_sensitive=False, help="Default: prodigy for a .jsonl file, else labelstudio."
        ),
    ] = None,
    text_field: Annotated[str, typer.Option(help="The field or column with the text.")] = "text",
    encoding: Encoding = None,
) -> None:
    """Pick the mentions most worth checking, for Label Studio, Prodigy or doccano."""
    from tqdm import tqdm

    from ..io.inputs import find_files
    from ..io.outputs import atomic_output, check_outputs, pipeline_files
    from ..io.pool import rare_garbage_collection
    from ..io.texts import ReadOptions, read_records

    files = find_files([texts])
    with rare_garbage_collection():
        from ..annotate.annotator import Annotator
        from ..annotate.mentions import JobSettings
        from ..annotate.review import Reviewer
        from ..annotate.review_files import TOOLS

        tool = TOOLS[format or ("prodigy" if output.suffix.lower() == ".jsonl" else "labelstudio")]
        labels = output.with_name(output.stem + tool.labels_suffix)
        check_outputs([output, labels], [texts, *files, *pipeline_files(pipeline)])
        annotator = Annotator(JobSettings(pipeline))
        if annotator.typer is None:
            raise UserError("This pipeline has no fine_types component, so no types to review.")
        reviewer, options = Reviewer(annotator, count), ReadOptions(text_field, encoding=encoding)
        records = (record for file in files for record in read_records(file, options))
        reviewer.read(tqdm(records, unit=" records", delay=2, disable=None, leave=False))
        items = reviewer.choose()
    if not items:
        raise (
            reviewer.rejected[0].as_error() if reviewer.rejected else UserError("no names.", texts)
        )

    with atomic_output(output) as tasks_draft, atomic_output(labels) as labels_draft:
        tasks_draft.write_text(tool.tasks(items), encoding="utf-8")
        choices = sorted({*annotator.typer.labels, *(item.label for item in items)})
        labels_draft.write_text(tool.labels(choices), encoding="utf-8")
    print(
        f"Picked {len(items):,} of {reviewer.counts.total():,} mentions, "
        f"which have {len(reviewer.counts):,} different names.",
        tool.advice.format(tasks=output, labels=labels),
        "Then give its export to `spacy-fnet convert`.",
        sep="\n",
    )
    if reviewer.rejected:
        first = reviewer.rejected[0].as_error()
        typer.echo(
            f"Skipped {len(reviewer.rejected):,} bad record(s). The first: {first}", err=True
        )
        raise typer.Exit(SOME_REJECTED)
