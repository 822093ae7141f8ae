"""The group of commands. Each lives in the module of its name and is imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from weatherbp.errors import WeatherbpError

COMMANDS = ("demo", "inspect", "train", "forecast", "crossval", "tune", "verify", "pool")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"weatherbp.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            from weatherbp.cli.options import setting_for

            if key := setting_for(error.option_name):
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
