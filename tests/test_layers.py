"""Imports run one way and form no cycle, and only the command line prints or exits."""

import ast
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import weatherbp

# A package or top-level module imports only from its own layer and from those before it.
LAYERS = [
    {"variables", "errors", "settings", "events", "config", "files", "parallel", "text"},
    {"nn"},
    {"estimator"},
    {"stations"},
    {"guidance"},
    {"features"},
    {"splits"},
    {"models"},
    {"postprocess"},
    {"pipeline"},
    {"products"},
    {"verification"},
    {"reports"},
    {"workflows"},
    {"batch"},
    {"api", "__init__"},
    {"cli", "__main__"},
]
RANKS = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
ROOT = Path(weatherbp.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(ROOT.rglob("*.py"))
}


def part_of(module):
    return "__init__" if module == "weatherbp" else module.split(".")[1]


def modules_of(*parts):
    return [module for module in MODULES if part_of(module) in parts]


@cache
def imports(module):
    """Every module that this one imports, also inside functions and under TYPE_CHECKING."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                found.add(submodule if submodule in MODULES else node.module)
    return found


def imports_by(*parts):
    return [(module, imported) for module in modules_of(*parts) for imported in sorted(imports(module))]


def test_every_part_has_a_layer():
    assert {part_of(module) for module in MODULES} == RANKS.keys()


@pytest.mark.parametrize("part", sorted(RANKS))
def test_imports_run_one_way(part):
    own = [(module, name) for module, name in imports_by(part) if name.split(".")[0] == "weatherbp"]
    assert [(module, name) for module, name in own if RANKS[part_of(name)] > RANKS[part]] == []


@pytest.mark.parametrize("layer", LAYERS, ids=min)
def test_imports_form_no_cycle(layer):
    """Imports run one way between layers, so a cycle could only lie within one."""
    try:
        TopologicalSorter({module: imports(module) for module in modules_of(*layer)}).prepare()
    except CycleError as error:
        pytest.fail(" is imported by ".join(error.args[1]))


def test_the_neural_network_knows_no_weather():
    foreign = ("pandas", "weatherbp.variables", "weatherbp.stations", "weatherbp.features")
    assert [(module, name) for module, name in imports_by("nn") if name.startswith(foreign)] == []


def test_only_the_command_line_has_the_means_to_print_or_exit():
    library = imports_by(*(RANKS.keys() - LAYERS[-1]))
    assert [(module, name) for module, name in library if name.split(".")[0] in ("click", "rich", "sys")] == []
