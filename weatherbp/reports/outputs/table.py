"""The forecast for a terminal. It is plain text, so it reads the same in a file or in cron's mail."""

from collections.abc import Iterator

from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs import bulletin, delimited
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.frames import require_days, skill_of
from weatherbp.reports.outputs.grids import Grid, Group, day_grid, step_grid
from weatherbp.text import aligned_parts

GAP = "  "
HEADER_LINES = 3
SCORES = [
    "MAE is the model's typical error at that lead, on data left out of training.",
    "Q² is 1 for a perfect forecast, and 0 for one no better than the mean.",
]


def table(issued: Issued, daily: bool) -> str | Iterator[bytes]:
    if issued.hindcast:
        return _in_columns(issued, daily)
    briefing = Briefing(issued, "en")
    if daily:
        require_days(issued, briefing.days)
    parts = [[f"{briefing.title}. {briefing.dateline}", *briefing.warnings]]
    grids = [day_grid(briefing)] if daily else [step_grid(briefing), day_grid(briefing)]
    grids = [grid for grid in grids if grid.filled]
    parts += map(_lines, grids)
    parts += [[night]] if (night := bulletin.coming_night(briefing)) else []
    if not skill_of(issued):
        parts.append(["The model has no scores at this station; 'weatherbp train' makes one that has."])
    elif any("MAE" in group.columns for grid in grids for group in grid.groups):
        parts.append(SCORES)
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _lines(grid: Grid) -> list[str]:
    blocks = [_block(group, first=group is grid.groups[0]) for group in grid.groups]
    lines = [GAP.join(cells).rstrip() for cells in zip(*blocks, strict=True)]
    for row, heading in reversed(grid.headings.items()):
        lines.insert(HEADER_LINES + row, heading)
    return lines + grid.notes


def _block(group: Group, *, first: bool) -> list[str]:
    """A group's lines, all of one width."""
    columns = []
    for heading, cells in group.columns.items():
        width = max(map(len, [heading, *cells]))
        columns.append([cell.ljust(width) if first else cell.rjust(width) for cell in (heading, *cells)])
    headings, *rows = (GAP.join(cells) for cells in zip(*columns, strict=True))
    width = max(len(group.title), len(headings))
    rule = " " if first else "─"
    return [group.title.center(width), headings.rjust(width), rule * width, *(row.rjust(width) for row in rows)]


def _in_columns(issued: Issued, daily: bool) -> Iterator[bytes]:
    """A hindcast is too long to read forecast by forecast, so it is shown as its CSV would be, in columns."""

    def parts() -> Iterator[list[list[str]]]:
        for piece in delimited.csv(issued, daily):
            yield [line.split(",") for line in piece.decode().splitlines()]

    return aligned_parts(parts, left=0)
