"""Label Studio's exports: JSON, with each task's annotations, and the flat JSON-MIN and CSV."""

from collections.abc import Iterator
from typing import Any

from ...errors import UserError
from .base import CorpusFile, CorpusFormat, CorpusRecord, RawMention, field, parse_span
from .character_offsets import listed_spans, read_span_field, says_partial, span_field, text_of

# The second is the name in releases before 1.0.
ANNOTATION_FIELDS = ("annotations", "completions")


def read_label_studio(file: CorpusFile) -> Iterator[CorpusRecord]:
    if name := _flat_field(file):
        return read_span_field(file, name)
    return file.parse_objects(lambda task, line: _parse_task(task, line, file))


def _parse_task(task: Any, line: int, file: CorpusFile) -> CorpusRecord:
    data = field(task, "data", dict)
    given = [each for name in ANNOTATION_FIELDS for each in listed_spans(task, name)]
    if not all(isinstance(each, dict) for each in given):
        raise UserError(f"each annotation must be an object, not {given!r:.80}.")
    done = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        # A task's predictions are a model's, and not gold.
        return CorpusRecord("", [], line, "that were cancelled" if given else "with no annotation")
    chosen = max(
        reversed(done),
        key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at", ""))),
    )
    results = listed_spans(chosen, "result")
    note = "Tasks with several annotations, of which the ground truth or latest is read"
    text, note = _task_text(data, results, file), note if done[1:] else ""
    return CorpusRecord(text, _mentions(results), line, partial=says_partial(data), note=note)


def _task_text(data: dict[str, Any], results: list[Any], file: CorpusFile) -> str:
    """The project's settings, which the export lacks, say which field was shown."""
    if file.options.text_field:
        return text_of(data, file)
    shown = {str(each.get("to_name")) for each in results if _value(each)}
    texts = [name for name, value in data.items() if isinstance(value, str)]
    if len(shown) > 1:
        raise UserError(f"the task marks several texts ({', '.join(sorted(shown))}). Keep one.")
    for names in (shown.intersection(texts), texts):
        if len(names) == 1:
            return data[min(names)]
    return text_of(data, file)


def _value(result: Any) -> dict[str, Any]:
    """Empty for a relation, or for a choice about the whole text."""
    value = result.get("value") if isinstance(result, dict) else None
    return value if isinstance(value, dict) and "start" in value else {}


def _mentions(results: list[Any]) -> list[RawMention]:
    """A type from a taxonomy refines the label of the region that it was chosen for."""
    labelled, refined = [], []
    for value in map(_value, results):
        if "taxonomy" in value:
            paths = field(value, "taxonomy", list)
            labels = ["/".join(map(str, path)) if type(path) is list else path for path in paths]
            refined.append(parse_span({**value, "labels": labels}))
        elif "labels" in value:
            labelled.append(parse_span(value))
    taken = {(each.start, each.end) for each in refined if each.labels}
    return [each for each in labelled if (each.start, each.end) not in taken] + refined


def _flat_field(file: CorpusFile) -> str | None:
    """JSON-MIN and CSV name the field of spans after the project's <Labels> tag."""
    return span_field(file, file.keys) if "annotation_id" in file.keys else None


def _recognises(file: CorpusFile) -> bool:
    return bool(_flat_field(file)) or any(
        isinstance(task, dict)
        and isinstance(task.get("data"), dict)
        and not task.keys().isdisjoint([*ANNOTATION_FIELDS, "predictions"])
        for task in file.sample
    )


LABEL_STUDIO = CorpusFormat('tasks with "data" and "annotations"', _recognises, read_label_studio)
