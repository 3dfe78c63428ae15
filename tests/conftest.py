import json
import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import EXAMPLES, LABELLED, unused_port

from peranssumm import load_schema

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("PERANSSUMM_DATA"):
        pytest.skip("set PERANSSUMM_DATA to the directory that holds puma/ and scorer/")
    return Path(os.environ["PERANSSUMM_DATA"])


@pytest.fixture
def threads():
    return json.loads((EXAMPLES / "threads.json").read_text())


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in ("PERANSSUMM_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Gives the directory of a tiny model of the named architecture."""
    pytest.importorskip("trl", reason="training tests need the [train] extra")
    from tiny_models import build

    return cache(lambda architecture, **changes: build(architecture, tmp_path_factory.mktemp(architecture), **changes))


@pytest.fixture(scope="session")
def train(tiny, tmp_path_factory):
    """Trains a packaged recipe on a tiny model, once for each set of arguments."""
    from peranssumm.train.recipe import load_recipe
    from peranssumm.train.run import run_training

    @cache
    def run(recipe, base, *settings, data=LABELLED, schema=None):
        out, said = tmp_path_factory.mktemp(recipe), []
        base = base if isinstance(base, Path) else tiny(base)
        quick = [f"base_model={base}", "precision=fp32", "learning_rate=0.01", "accumulation=1", "batch_size=4"]
        manifest = run_training(
            load_recipe(recipe, [*quick, *settings]), [data], None, out, load_schema(schema), said.append
        )
        return SimpleNamespace(out=out, base=base, manifest=manifest, said="\n".join(said))

    return run


@pytest.fixture
def unrounded_graphs(monkeypatch):
    """Graphs keep their weights in fp32, so that their results can be compared exactly."""
    from peranssumm.models.onnx.graph import Graph

    def linear(graph, states, layer):
        return graph.add("Add", graph.add("MatMul", states, layer.weight.T), layer.bias)

    monkeypatch.setattr(Graph, "linear", linear)


@pytest.fixture
def free_port():
    return unused_port()
