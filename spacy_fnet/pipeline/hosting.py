"""What a component needs of the pipeline that it is in, for spaCy's own commands to work."""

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
