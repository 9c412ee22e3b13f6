"""Mentions to review, as the files that annotation tools import."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ..io.packing import PARTIAL
from .review import ReviewItem


class ReviewTool(NamedTuple):
    tasks: Callable[[Sequence[ReviewItem]], str]
    # The file that gives the tool its choice of types.
    labels: Callable[[Sequence[str]], str]
    labels_suffix: str
    advice: str


def _fields(item: ReviewItem) -> dict[str, Any]:
    """Each tool passes these on to its export, where `convert` reads the second."""
    about = {"source": item.source, "mentions": item.mentions, "score": item.score}
    return {"text": item.text, PARTIAL: True, "meta": about}


def _spans(item: ReviewItem) -> list[dict[str, Any]]:
    return [{"start": item.start, "end": item.end, "text": item.text[item.start : item.end]}]


def _lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(own, ensure_ascii=False) + "\n" for own in records)


def _label_studio_tasks(items: Sequence[ReviewItem]) -> str:
    def task(item: ReviewItem) -> dict[str, Any]:
        tags = {"from_name": "label", "to_name": "text", "type": "labels"}
        result = [{**tags, "value": {**own, "labels": [item.label]}} for own in _spans(item)]
        return {"data": _fields(item), "predictions": [{"score": item.score, "result": result}]}

    return json.dumps(list(map(task, items)), ensure_ascii=False, indent=1) + "\n"


def _label_studio_config(labels: Sequence[str]) -> str:
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.SubElement(view, "Filter", name="filter", toName="label", minlength="1")
    choices = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in labels:
        ElementTree.SubElement(choices, "Label", value=label)
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def _prodigy_tasks(items: Sequence[ReviewItem]) -> str:
    return _lines(
        {**_fields(item), "spans": [{**own, "label": item.label} for own in _spans(item)]}
        for item in items
    )


def _doccano_tasks(items: Sequence[ReviewItem]) -> str:
    return _lines({**_fields(own), "label": [[own.start, own.end, own.label]]} for own in items)


TOOLS = {
    "labelstudio": ReviewTool(
        _label_studio_tasks,
        _label_studio_config,
        ".xml",
        "In Label Studio, paste {labels} as the labelling interface, and import {tasks}.",
    ),
    "prodigy": ReviewTool(
        _prodigy_tasks,
        lambda labels: "".join(f"{label}\n" for label in labels),
        ".labels.txt",
        "Give {tasks} to Prodigy's ner.manual, with {labels} as its --label.",
    ),
    "doccano": ReviewTool(
        _doccano_tasks,
        lambda labels: json.dumps([{"text": own} for own in labels], ensure_ascii=False, indent=1),
        ".labels.json",
        "In a sequence labelling project of doccano, import the labels {labels}, then {tasks}.",
    ),
}
