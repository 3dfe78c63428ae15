"""Imports point one way."""

import ast

from support import ROOT

# A module may import from its own layer and from those below it.
LAYERS = [
    "__main__ cli",
    "train cluster",
    "__init__ api",
    "assembly condensing page",
    "pipeline extractors writers llm metrics",
    "formats",
    "checks reranking",
    "embedded entailment batching pretrained",
    "text manifest options",
    "records schema errors",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
# A notebook asks a result to draw itself.
ALLOWED = {("records.py", "api")}


def imported(tree):
    """What is imported only for type annotations does not count."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("peranssumm"):
            yield from node.module.split(".")[1:2] or [each.name for each in node.names]
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            yield from imported(node)


def test_no_module_imports_from_a_layer_above_it():
    upwards = set()
    for path in (ROOT / "peranssumm").rglob("*.py"):
        name = path.relative_to(ROOT / "peranssumm")
        own = DEPTH[name.parts[0].removesuffix(".py")]
        upwards |= {(name.as_posix(), each) for each in imported(ast.parse(path.read_text())) if DEPTH[each] < own}
    assert upwards == ALLOWED
