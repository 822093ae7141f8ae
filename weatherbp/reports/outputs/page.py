"""One self-contained HTML page: the meteogram, the bulletin's sentences and the table of days."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from weatherbp.forecasting.issuing import Issued
from weatherbp.reports.outputs import bulletin
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.grids import day_grid
from weatherbp.reports.outputs.meteogram import picture


def page(issued: Issued, daily: bool) -> str:
    briefing = Briefing(issued)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        briefing=briefing,
        night=bulletin.coming_night(briefing),
        past=bulletin.past(briefing),
        picture=b64encode(picture(briefing, "svg", titled=False)).decode(),
        grid=day_grid(briefing),
    )
