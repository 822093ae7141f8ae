"""Imports run one way, and only the command line prints or exits."""

import ast
from pathlib import Path

import pytest

import weatherbp

# A module imports only from its own layer and from those before it.
LAYERS = [
    {"errors", "text", "variables", "settings", "config"},
    {"files", "parallel", "workers", "cluster"},
    {"nn"},
    {"stations"},
    {"guidance"},
    {"features"},
    {"models", "postprocess", "pipeline"},
    {"products"},
    {"verification"},
    {"reports"},
    {"api", "__init__"},
    {"cli", "__main__"},
]
RANKS = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
ROOT = Path(weatherbp.__file__).parent


def imports(part):
    """Each module that a package or a top-level module imports, also inside functions, with the importing file."""
    for path in [*ROOT.glob(f"{part}.py"), *ROOT.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


def test_every_part_has_a_layer():
    assert {Path(path.relative_to(ROOT).parts[0]).stem for path in ROOT.rglob("*.py")} == RANKS.keys()


@pytest.mark.parametrize("part", sorted(RANKS))
def test_imports_run_one_way(part):
    own = [(file, name) for file, name in imports(part) if name.startswith("weatherbp.")]
    assert [(file, name) for file, name in own if RANKS[name.split(".")[1]] > RANKS[part]] == []


def test_the_network_knows_no_weather():
    foreign = ("pandas", "weatherbp.variables", "weatherbp.stations", "weatherbp.features")
    assert [(file, name) for file, name in imports("nn") if name.startswith(foreign)] == []


def test_only_the_command_line_has_the_means_to_print_or_exit():
    library = [pair for part in RANKS.keys() - LAYERS[-1] for pair in imports(part)]
    assert [(file, name) for file, name in library if name.split(".")[0] in ("click", "rich", "sys")] == []
