"""The rest is in setup.cfg. This puts configs/ into the package, for `spacy-fnet init`."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["spacy_fnet*"]), "spacy_fnet.configs"],
    package_dir={"spacy_fnet.configs": "configs"},
)
