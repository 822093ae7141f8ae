"""The commands and their options. Each hands its work to `workflows`, or to `batch` for `--station all`.

Those modules are imported inside the commands, so that each command loads only what it needs and `--help` is quick.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from weatherbp.cli.experiments import compare, tune
from weatherbp.cli.options import Terminal, make_run, overrides_of, quiet_option, run_options, set_option, setting_for
from weatherbp.cli.verify import verify
from weatherbp.config import BUILTIN, packaged
from weatherbp.errors import UsageError, WeatherbpError
from weatherbp.files import replacing, writing
from weatherbp.settings import Format

if TYPE_CHECKING:
    from weatherbp.workflows.run import Run


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """The help lists commands in the order of this file, which is the order in which a user meets them."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn an expected failure into a message and an exit code."""
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            key = setting_for(error.option_name)
            if key:
                raise click.UsageError(f"{key} is a setting; write --set {key}=VALUE.", error.ctx) from None
            raise
        except WeatherbpError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="weatherbp")
def main() -> None:
    """Forecast the weather at one station from its own records.

    Example: weatherbp train station.csv && weatherbp forecast station.csv
    """


@main.command()
@set_option
@quiet_option
def demo(pairs: tuple[str, ...], quiet: bool) -> None:
    """Train, forecast and cross-validate on five years from Beijing, in ./weatherbp-demo.

    Example: weatherbp demo
    """
    import shlex

    from weatherbp.reports.scorecard import PAGE

    folder = Path("weatherbp-demo")
    data = folder / "beijing.csv.gz"
    content = packaged(f"data/{data.name}").read_bytes()
    with writing(data):
        if data.is_file() and data.read_bytes() != content:
            raise UsageError(f"{data} is not the demo's data and would be overwritten; move it, or run elsewhere.")
    with replacing(data) as file:
        file.write(content)
    model = str(folder / "model.npz")
    steps = [
        (train, ["--model", model, "--report", str(folder / "train")]),
        (forecast, ["--model", model]),
        (crossval, ["--report", str(folder)]),
    ]
    common = [word for pair in pairs for word in ("--set", pair)]
    if quiet:
        common.append("-q")
    for command, options in steps:
        words = [str(data), *options, *common]
        if not quiet:
            click.secho(f"\n$ weatherbp {command.name} {shlex.join(words)}", bold=True)
        with command.make_context(command.name, words) as context:
            command.invoke(context)
    if not quiet:
        click.echo(f"\nOpen the report in a browser: {(folder / PAGE).absolute()}")


@main.command()
@click.argument("data", nargs=-1)
@click.option("-o", "--output", metavar="FILE", default="station.yaml", help="The config (default station.yaml).")
@click.option("--station", metavar="ID", help="The station to take from a file with several, or else its name.")
@click.option("--timezone", metavar="ZONE", help="The station's zone, such as Europe/Berlin.")
@click.option("--latitude", metavar="DEGREES", type=float, help="South is negative.")
@click.option("--longitude", metavar="DEGREES", type=float, help="West is negative.")
@click.option("--provider", metavar="NAME", help="open-meteo, met-norway, nws or none. You accept its terms.")
@click.option("--contact", "provider_contact", metavar="ADDRESS", help="Your email or web address, for the provider.")
@click.option("--alert", "events", metavar="EVENT", multiple=True, help="frost, rain, heavy_rain or none. Repeatable.")
@click.option("--to", metavar="URL", help="Where alerts go: an apprise URL, or '$NAME' of a variable that holds one.")
@set_option
@quiet_option
def init(
    output: str, events: tuple[str, ...], to: str | None, pairs: tuple[str, ...], quiet: bool, **flags: Any
) -> None:
    """Set a station up: write its config, train, forecast, and print the lines for cron.

    At a terminal it asks what neither the data nor a flag says. It never overwrites.

    Example: weatherbp init station.csv
    """
    from weatherbp.cli.interview import NONE, Interview
    from weatherbp.reports.records import describe
    from weatherbp.workflows import init as setup

    path = Path(output).expanduser().absolute()
    setup.require_new(path)
    overrides = overrides_of(pairs, flags)
    if overrides.get("provider") == NONE:
        overrides["provider"] = None
    given = make_run(None, overrides, quiet)
    interview = Interview(given.changes, interactive=bool(sys.stdin and sys.stdin.isatty()) and not quiet)
    record = interview.data()
    given.console.notify(*describe(record), "")
    record = interview.zone(record)
    interview.place()
    interview.provider()
    interview.alerts(record, events, to)
    setup.write_config(path, record, interview.changes)
    given.console.notify(f"Wrote {path}", "")

    run = make_run(str(path), {}, quiet)
    script = Path(sys.executable).with_name("weatherbp")
    # Without -P, a folder named weatherbp in the home directory, where cron starts, would be taken for the package.
    program = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "weatherbp"]
    try:
        setup.first_forecast(run, record, Terminal(quiet=True))
    finally:
        run.console.notify("To keep the forecast current, add these lines with 'crontab -e':", "")
        run.console.result(setup.crontab(run, program))


@main.command()
@run_options("station")
@click.option("--native", is_flag=True, help="Write the rows as read, before checks and resampling.")
@click.option("-o", "--output", metavar="FILE", help="Write the observations to this CSV file.")
def inspect(run: Run, native: bool, output: str | None) -> None:
    """Show what was understood of a station's files.

    Example: weatherbp inspect station.csv --output clean.csv
    """
    if run.all_stations and (output or native):
        raise UsageError("--output and --native are for one station; name it with --station.")
    if run.all_stations:
        from weatherbp.batch.inspect import inspect_all

        inspect_all(run)
    else:
        from weatherbp.workflows.inspect import inspect as inspect_one

        inspect_one(run, output, native=native)


@main.command()
@run_options("station")
@click.option("--past", is_flag=True, help="Also fill in the runs that cover the station's record (Open-Meteo only).")
def fetch(run: Run, past: bool) -> None:
    """Store the provider's newest run, if one is due. `forecast` does this by itself.

    Example: weatherbp fetch -c station.yaml --past
    """
    if run.all_stations:
        from weatherbp.batch.fetch import fetch_all

        fetch_all(run, past=past)
    else:
        from weatherbp.workflows.fetch import fetch as fetch_one

        fetch_one(run, past=past)


@main.command()
@run_options("station", "model", "report", "figures", "guidance", "nearby", "scheduler")
@click.option("--until", metavar="TIME", help="Leave out everything after this time.")
def train(run: Run, until: str | None) -> None:
    """Train a model on a station's record, and score it out of sample.

    Example: weatherbp train station.csv
    """
    if run.settings.model == BUILTIN:
        raise UsageError(
            "The built-in model cannot be trained again; "
            "set model in the config, or --model, to a file name such as model.npz."
        )
    if run.all_stations:
        from weatherbp.batch.modelling import train_all

        train_all(run, until)
    else:
        from weatherbp.workflows import modelling

        modelling.train(run, until)


@main.command()
@run_options("station", "model", "guidance", "nearby", "scheduler")
@click.option("-o", "--output", metavar="FILE", help="Write to this file, in the format of its extension.")
@click.option("--format", type=click.Choice(get_args(Format)), help="The format, whatever the extension.")
@click.option("--daily", is_flag=True, help="One row for each local day, with its extremes and probabilities.")
@click.option("--at", metavar="TIME", help="Forecast from this earlier time, using nothing observed after it.")
@click.option("--from", "start", metavar="TIME", help="The first issue time of a hindcast.")
@click.option("--to", "end", metavar="TIME", help="Its last issue time (default the end of the data).")
@click.option("--every", metavar="DURATION", help="The time between its forecasts, such as 25h.")
def forecast(run: Run, **flags: Any) -> None:
    """Forecast from a station's newest rows, or replay the past.

    Example: weatherbp forecast station.csv --output forecast.csv
    """
    from weatherbp.workflows.forecast import Request
    from weatherbp.workflows.forecast import forecast as forecast_one

    request = Request(**flags)
    if run.all_stations:
        from weatherbp.batch.forecast import forecast_all

        forecast_all(run, request)
    else:
        forecast_one(run, request)


@main.command()
@run_options("station", "crossval.folds", "crossval.scheme", "report", "figures", "guidance", "nearby", "scheduler")
def crossval(run: Run) -> None:
    """Cross-validate the settings on a station's record, beside the reference forecasts.

    Example: weatherbp crossval station.csv --folds 5
    """
    if run.all_stations:
        from weatherbp.batch.modelling import crossval_all

        crossval_all(run)
    else:
        from weatherbp.workflows import modelling

        modelling.crossval(run)


main.add_command(compare)
main.add_command(tune)
main.add_command(verify)


@main.command()
@run_options("model")
def pool(run: Run) -> None:
    """Train one model on many stations, for new ones that have no history yet.

    Example: weatherbp pool stations/ --model pooled.npz
    """
    from weatherbp.workflows import modelling

    modelling.pool(run)
