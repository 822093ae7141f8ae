"""Write docs/commands.md from the commands' own help: python docs/commands.py"""

from pathlib import Path

import click

from weatherbp.cli.main import main

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """\
# Commands

`python docs/commands.py` writes this page from the commands' help.

DATA is one or more files, folders or globs, plain or compressed. Without it, the config's `data` is used. Results go to
standard output and messages to standard error. The [exit codes](cron.md#exit-codes) tell failures apart.
"""


def page() -> str:
    group = click.Context(main, info_name="weatherbp", terminal_width=110, **main.context_settings)
    sections = [INTRODUCTION]
    for name, command in main.commands.items():
        sections.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, group, name))}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
