"""The one error type for problems that the user can fix."""

from importlib import import_module
from os import PathLike
from types import ModuleType


class UserError(ValueError):
    """Names the bad value, where it was found and the fix. Commands show it with no traceback."""

    def __init__(
        self, message: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = f"{path}, line {line}" if line is not None else path
        super().__init__(f"{place}: {message}" if path is not None else message)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UserError(f'This needs {module}: pip install "spacy-fnet[{extra}]"') from error
