"""The advice in errors and notices, reworded from the command line's terms into Python's.

Each message is written once, for the command line. Its flags and commands follow a few forms, which are rewritten here.
"""

import re
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import yaml

from weatherbp.errors import WeatherbpError
from weatherbp.settings import Reading

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# What the forms below would get wrong.
PHRASES = {
    "'weatherbp inspect'": "weatherbp.read(data).attrs['notices']",
    "the CSV of 'weatherbp": "the result of 'weatherbp",
    "--from 2024-03-01 --every 25h": "start='2024-03-01', every='25h'",
    "--model builtin": "model='builtin'",
    "--station all": "station='all'",
    "give --model another name": "give another path",
    "give --model a file name": "give a file name",
    "what --set gives": "what the keywords give",
    "name the data in the command": "give the data as the first argument",
    "features.builtin=false": "features={'builtin': False}",
    ", or all.": ".",  # Only the commands work on all stations at once.
    "true or false": "True or False",
    " null to leave": " None to leave",
    " to null": " to None",
    " In a config, indent it under its group.": " Give a group as a dictionary, such as network={'hidden': [64]}.",
}
KEYWORDS = {"from": "start", "to": "end"}  # Any other flag has its keyword's name.

_SET = re.compile(r"--set (?:'([\w.]+)=([^']+)'|([\w.]+)=(\S*[^\s.,;]))")
# Advice names the settings of reading without --set too, with a value or without.
_READ_SETTING = re.compile(rf"(?<!setting) (read\.(?:{'|'.join(Reading.__struct_fields__)})\b(?:\.\w+)?)(?:=(\w+))?")
_COMMAND = re.compile(r"'weatherbp (train|forecast|fetch|crossval|compare|tune|verify)\b([^']*)'")
_ARGUMENT = re.compile(r"--(\w+)(?: ([^-]\S*))?|(\S+)")
# A flag's value is taken with it if that is a time or a duration.
_FLAG = re.compile(r"(?<!\S)--([a-z]+)\b(?: (\d[\w:+-]*(?: \d\d:[\d:+-]+)?))?")


def in_python(message: str) -> str:
    """The message with keywords in place of flags, and functions in place of commands."""
    for phrase, replacement in PHRASES.items():
        message = message.replace(phrase, replacement)
    message = _SET.sub(lambda found: _keyword(*filter(None, found.groups())), message)
    message = _READ_SETTING.sub(lambda found: f" {_keyword(*found.groups())}", message)
    message = _COMMAND.sub(lambda found: _call(*found.groups()), message)
    message = message.replace("--daily", "daily=True")
    return _FLAG.sub(lambda flag: f"{KEYWORDS.get(flag[1], flag[1])}={repr(flag[2]) if flag[2] else ''}", message)


def with_python_advice(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Reword a function's expected failures. Their tracebacks end here, since the fault is not in the code below."""

    @wraps(function)
    def reworded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            return function(*arguments, **keywords)
        except WeatherbpError as error:
            raise type(error)(in_python(str(error))) from None

    return reworded


def _call(command: str, words: str) -> str:
    """`fetch` and `station.csv --past` as `weatherbp.fetch('station.csv', past=True)`."""
    arguments = [
        f"{KEYWORDS.get(flag, flag)}={value or True!r}" if flag else repr(positional)
        for flag, value, positional in _ARGUMENT.findall(words)
    ]
    return f"weatherbp.{command}({', '.join(arguments)})"


def _keyword(dotted_key: str, text: str | None = None) -> str:
    """`read.units.rain` and `mm` as `read={'units': {'rain': 'mm'}}`."""
    keyword, *inner = dotted_key.split(".")
    if text is None:
        value = "..."
    elif text.startswith(("[", "{")) or text in ("true", "false"):
        value = repr(yaml.safe_load(text))
    else:
        value = repr(text)
    for name in reversed(inner):
        value = f"{{{name!r}: {value}}}"
    return f"{keyword}={value}"
