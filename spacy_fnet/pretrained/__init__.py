"""The shipped models. Each is a folder here, which its MODEL_CARD.md describes."""

from pathlib import Path

from ..errors import UserError

FOLDER = Path(__file__).parent
DEFAULT = "en"
DESCRIPTION = "model.json"
SCHEMES = "schemes.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"


def find(name: str) -> Path:
    """The folder of a shipped model, or the folder `name` if it holds a model."""
    for folder in (FOLDER / name, Path(name)):
        if (folder / DESCRIPTION).is_file():
            return folder
    shipped = sorted(file.parent.name for file in FOLDER.glob(f"*/{DESCRIPTION}"))
    raise UserError(
        f"pretrained = {name!r} is neither a shipped model ({', '.join(shipped)}) nor a folder "
        f"that holds {DESCRIPTION}. For a pipeline that you trained, use "
        "nlp.add_pipe('fine_types', source=trained_nlp)."
    )
