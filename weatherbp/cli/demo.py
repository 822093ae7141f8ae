"""`weatherbp demo`"""

import shlex
from pathlib import Path

import click

from weatherbp.cli.crossval import crossval
from weatherbp.cli.forecast import forecast
from weatherbp.cli.train import train
from weatherbp.config import packaged
from weatherbp.files import replacing
from weatherbp.reports.scorecard import PAGE

FOLDER, RECORD = Path("weatherbp-demo"), "beijing.csv.gz"


@click.command()
@click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Change a setting. Repeatable.")
@click.option("-q", "--quiet", is_flag=True, help="Print nothing but errors.")
def demo(pairs: tuple[str, ...], quiet: bool) -> None:
    """Train, forecast and cross-validate on five years from Beijing, in ./weatherbp-demo.

    Example: weatherbp demo
    """
    data, model = FOLDER / RECORD, ["--model", str(FOLDER / "model.npz")]
    with replacing(data) as file:
        file.write(packaged(f"data/{RECORD}").read_bytes())
    steps = [
        (train, [*model, "--report", str(FOLDER / "train")]),
        (forecast, model),
        (crossval, ["--report", str(FOLDER)]),
    ]
    common = [word for pair in pairs for word in ("--set", pair)] + (["-q"] if quiet else [])
    for command, options in steps:
        words = [str(data), *options, *common]
        if not quiet:
            click.secho(f"\n$ weatherbp {command.name} {shlex.join(words)}", bold=True)
        with command.make_context(command.name, words) as context:
            command.invoke(context)
    if not quiet:
        click.echo(f"\nOpen the report in a browser: {(FOLDER / PAGE).absolute()}")
