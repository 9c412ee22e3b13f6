"""A component's settings. docs/components.md describes them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import srsly

from .. import pretrained
from ..errors import UserError
from ..io.inputs import open_text
from ..layers.losses import Loss
from ..taxonomy.decoding import DecodingRules
from ..taxonomy.schemes import SchemeLabels, check_scheme
from ..taxonomy.tree import TypeTree


@dataclass(frozen=True)
class TyperSettings:
    pretrained: str
    loss: Loss | None
    scheme: str | dict[str, Any] | None
    extension: str
    skip_labels: list[str]
    min_confidence: float
    multi_path: bool
    threshold: float | None
    use_document: bool
    output_spans_key: str | None
    set_labels: bool
    trust_labels: bool
    spans_key: str | None = None
    freeze_encoder: bool = False
    finds_mentions: bool = False

    def __post_init__(self) -> None:
        if not 0.0 <= self.min_confidence <= 1.0:
            raise UserError(
                f"min_confidence is {self.min_confidence}. Give a probability, from 0 to 1."
            )
        if self.spans_key is not None and self.spans_key == self.output_spans_key:
            raise UserError(f"output_spans_key would overwrite {self.spans_key!r}. Rename it.")
        if not self.extension.isidentifier():
            raise UserError(f"extension is {self.extension!r}. Give a name such as 'my_type'.")

    @cached_property
    def rules(self) -> DecodingRules:
        return DecodingRules(self.threshold, self.multi_path, self.min_confidence)

    def scheme_labels(self, tree: TypeTree) -> SchemeLabels:
        """`scheme` is a mapping, a JSON file that holds one, or the name of a shipped one."""
        if not isinstance(self.scheme, str):
            return check_scheme(self.scheme, tree)
        file = pretrained.find(self.pretrained) / pretrained.SCHEMES
        named: Any = srsly.read_json(file) if file.exists() else {}
        if self.scheme.lower() in named:
            return named[self.scheme.lower()]
        if not Path(self.scheme).is_file():
            raise UserError(
                f"scheme = {self.scheme!r} is neither a file nor one of: {', '.join(named)}."
            )
        with open_text(Path(self.scheme)) as lines:
            text = "".join(lines)
        try:
            return check_scheme(srsly.json_loads(text), tree)
        except UserError as error:
            raise UserError(str(error), self.scheme) from None
        except ValueError as error:
            message = f'This is not JSON such as {{"/town": ["/location/GPE/city"]}}. ({error})'
            raise UserError(message, self.scheme) from None
