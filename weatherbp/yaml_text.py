"""YAML as people type it, to plain values."""

from typing import Any

import yaml

from weatherbp.errors import ConfigError

MAX_DEPTH = 20


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves numbers as text for the schema to type. YAML's own rules turn 21:00 into 1260 and 03772 into 2042."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":bool"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """YAML would keep only the last of two equal keys, and so drop a whole group of settings unseen."""
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def parse_yaml(text: str | bytes, source: str) -> Any:
    """YAML with its numbers left as text. Aliases and deep nesting are refused, since both can exhaust memory."""
    try:
        depth = 0
        for event in yaml.parse(text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
                raise ConfigError(f"{source} uses an alias or nests deeper than {MAX_DEPTH} levels; write values out.")
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it is not UTF-8 text"
        remedy = (
            "Check its keys and quotes, indent evenly with spaces and not tabs, and quote a glob that starts with *"
        )
        raise ConfigError(f"{source} is not valid YAML{place}: {problem}. {remedy}.") from None
