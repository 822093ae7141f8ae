"""Tables, charts, files and pages made from records, forecasts and scores.

`outputs` writes forecasts and `scorecard` writes scores. Every table is a `tables.Table`. Every chart is a
`charts.Chart`, which `painters` turns into SVG, PNG or PDF. The HTML pages are in `templates/`.
`language` words a report, and `export` saves its figures and tables as files.
"""

from pathlib import Path


def fill_template(template: str, /, **values: object) -> str:
    """The page that a file in `templates/` makes of `values`. They are escaped, so a user's text stays text."""
    import jinja2

    from weatherbp.reports.charts import COLOURS
    from weatherbp.reports.painters import fluid_svg, stroke_css

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"fluid_svg": fluid_svg, "stroke_css": stroke_css}
    return environment.get_template(template).render(values, colours=COLOURS)
