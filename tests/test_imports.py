"""Imports run one way, and the quick commands and the daemon load only what they need."""

import ast
import sys
from pathlib import Path

import pytest

import golfd
from tests.programs import output

LAYERS = ["errors", "learning", "protocol", "daemon", "lab", "cli"]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_a_layer_imports_only_those_before_it(layer):
    files = Path(golfd.__file__).with_name(layer).glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    used = {module.split(".")[1] for module in modules if module.startswith("golfd.")}
    assert layer in used and used <= set(LAYERS[: LAYERS.index(layer) + 1])


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("golfd.cli.main", {"numpy", "aiohttp", "polars"}),
        ("golfd.daemon.run", {"polars", "matplotlib", "sklearn", "scipy.optimize", "scipy.spatial"}),
    ],
)
def test_heavy_libraries_stay_out(module, unwanted):
    assert not unwanted & set(
        output(sys.executable, "-c", f"import sys, {module}; print(*sys.modules)").split()
    )
