"""Self-contained HTML pages, in which every value is escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


def render_page(template_name: str, **values: Any) -> str:
    return load_template(template_name).render(**values)


@cache
def load_template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("spacy_fnet.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: f"{100 * share:.1f}"
    environment.filters["thousands"] = lambda count: f"{count:,}"
    return environment.get_template(name)
