import ast
import re
import sys
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_every_imported_package_is_declared_with_a_lower_bound():
    """A package that only comes with another one can go missing in that one's next release."""
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    extras = [value for name, value in setup["options.extras_require"].items() if name != "dev"]
    requirements = "\n".join([setup["options"]["install_requires"], *extras]).replace("-", "_")
    declared = set(re.findall(r"^(\w+)\S*>=", requirements, re.MULTILINE))
    imported = {
        name for path in ROOT.glob("spacy_fnet/**/*.py") for name in imported_packages(path)
    }
    assert "torch" in imported
    assert imported - sys.stdlib_module_names - declared == set()
