"""What a component needs of the pipeline that it is in, for spaCy's own commands to work."""

from pathlib import Path

from spacy.language import Language

from ..models.typer import Typer, traits_of


def declare_needs(nlp: Language, model: Typer) -> None:
    # `spacy package` finds only the packages whose functions the config names.
    for requirement in traits_of(model).requirements:
        if requirement not in nlp.meta.setdefault("requirements", []):
            nlp.meta["requirements"].append(requirement)
    # `spacy train` records this. An untrained config keeps its variables, for overrides to reach.
    if nlp.meta.get("performance"):
        resolve_optimizer(nlp)


def resolve_optimizer(nlp: Language) -> None:
    """Fill in the optimizer's variables, such as the shipped configs' `${training.max_steps}`.

    `nlp.initialize` and `nlp.resume_training` read that block alone, and would fail on them.
    """
    training = nlp.config["training"]
    if "${" in str(training.get("optimizer")):
        training["optimizer"] = nlp.config.interpolate()["training"]["optimizer"]


def unless_gone(nlp: Language, name: str, path: str | Path | None) -> str | Path | None:
    """A trained pipeline's config still names the files of that training, which may have gone."""
    configured = nlp.config.interpolate()["initialize"]["components"].get(name, {})
    return None if path and path in configured.values() and not Path(path).exists() else path
