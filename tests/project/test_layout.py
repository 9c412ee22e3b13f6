import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "spacy_fnet"
# A folder may import those after it.
ORDER = (
    *("__main__", "cli", "annotate", "reports", "pipeline", "training", "distant", "corpus"),
    *("induction", "models", "layers", "annotations", "taxonomy", "io", "pretrained", "errors"),
)
TREES = {
    file.relative_to(PACKAGE).with_suffix("").parts: ast.parse(file.read_text(encoding="utf-8"))
    for file in PACKAGE.rglob("*.py")
    # The package's own file only names the public functions.
    if file != PACKAGE / "__init__.py"
}


def imports(module):
    """The modules that it imports, at its top or anywhere else."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*module[: -node.level], *filter(None, (node.module or "").split(".")))
            for alias in node.names:
                own = (*base, alias.name)
                options = (own, (*own, "__init__"), base, (*base, "__init__"))
                yield from [option for option in options if option in TREES][:1]


def test_imports_point_down():
    edges = [(module, target) for module in TREES for target in imports(module)]
    assert len(edges) > 300
    assert not [edge for edge in edges if ORDER.index(edge[0][0]) > ORDER.index(edge[1][0])]


def test_no_module_is_in_a_cycle():
    order = TopologicalSorter({module: list(imports(module)) for module in TREES}).static_order()
    assert set(order) == set(TREES)


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
