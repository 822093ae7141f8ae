"""Filling the HTML templates that lie in this package."""

from pathlib import Path

from weatherbp.text import number, percent


def fill(template: str, /, **values: object) -> str:
    """`template` is a path under `reports/`. Every value is escaped, so a user's text stays text."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "number": number}
    return environment.get_template(template).render(values)
