"""One self-contained HTML page: the meteogram, the bulletin's sentences and the table of days."""

from base64 import b64encode

from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs import bulletin
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.grids import day_grid
from weatherbp.reports.outputs.meteogram import picture
from weatherbp.reports.templates import fill


def page(issued: Issued, daily: bool) -> str:
    briefing = Briefing(issued)
    return fill(
        "outputs/page.html",
        briefing=briefing,
        night=bulletin.coming_night(briefing),
        past=bulletin.past(briefing),
        picture=b64encode(picture(briefing, "svg", titled=False)).decode(),
        grid=day_grid(briefing),
    )
