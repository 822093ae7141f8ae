"""Text in the language that the `language` setting names.

Phrases are data. A YAML file has a section for each language, and every section has the same keys and {fields}. The
forecast, the alerts and each report have such a file in `phrases/`, and `common.yaml` serves every report. What the
packages before this one say is in English, and `notices.yaml` translates it.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from weatherbp.settings import Language
from weatherbp.stations.names import yaml_table
from weatherbp.text import number, percent, printable
from weatherbp.variables import VARIABLES

if TYPE_CHECKING:
    from weatherbp.reports.charts import Axis, Chart


@cache
def phrase_file(name: str) -> dict[str, dict[str, Any]]:
    """The phrases, by language, of the file of this name in `phrases/`."""
    return dict(yaml_table(f"{name}.yaml", Path(__file__).with_name("phrases")))


class Phrasebook:
    """One language's phrases, from the files of some `names`. Calling it fills one in."""

    def __init__(self, language: Language, *names: str) -> None:
        self.language = language
        self.phrases: dict[str, Any] = {}
        for name in names:
            self.phrases |= phrase_file(name)[language]

    def __call__(self, key: str, /, **fields: object) -> str:
        return str(self.phrases[key].format(**fields))

    def listed(self, items: list[str]) -> str:
        return self("and", first=", ".join(items[:-1]), last=items[-1]) if len(items) > 1 else items[0]


class Phrases(Phrasebook):
    """The wording of reports: the common phrases, and those of the named `reports`."""

    def __init__(self, language: Language, *reports: str) -> None:
        super().__init__(language, "common", *reports)

    def term(self, group: str, name: str) -> str:
        """What a name in a group such as `methods` is called. One that the group lacks, such as a user's, stays."""
        return str(self.phrases[group].get(name, printable(name)))

    def label(self, column: str) -> str:
        """What a variable is called in a sentence. Translations are those of the bulletin."""
        variable = VARIABLES[column]
        if self.language == "en" or column not in VARIABLES:
            return printable(variable.label)
        return str(phrase_file("forecast")[self.language]["labels"].get(variable.name, variable.label))

    def translated(self, english: str) -> str:
        """A notice or a name from another package, with its fields translated too. Unknown text stays as it is."""
        if self.language == "en":
            return english
        for column, variable in VARIABLES.items():
            if english == variable.label:
                return self.label(column)
        if re.fullmatch(r"-?\d[\d,]*(\.\d+)?(e[-+]\d+)?%?", english):
            return self._with_separators(english)
        notices = phrase_file("notices")
        for key, template in notices["en"].items():
            found = re.fullmatch(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(template)), english)
            if found:
                fields = {name: self.translated(text) for name, text in found.groupdict().items()}
                return str(notices[self.language][key].format(**fields))
        return english

    def notices(self, english: Iterable[str]) -> list[str]:
        """Each of them `translated`, once."""
        return list(dict.fromkeys(map(self.translated, english)))

    def number(self, value: float, spec: str = "z.2f") -> str:
        """`value` in a format of Python's, or a dash if it is not finite. The format "," suits a count."""
        return self._with_separators(number(value, ",.0f" if spec == "," else spec))

    def percent(self, share: float, sign: str = "", decimals: int = 0) -> str:
        return self._with_separators(percent(share, sign, decimals))

    def counted(self, count: float, noun: str) -> str:
        """Such as `6 hours` or `1 day`. The noun is a key of `one` and of `many`."""
        return f"{self.number(count, ',.4g')} {self.term('one' if count == 1 else 'many', noun)}"

    def lead(self, hours: float, hourly: bool) -> str:
        """A lead in hours, or for daily data in days."""
        return self.counted(hours, "hour") if hourly else self.counted(hours / 24, "day")

    def date(self, day: date) -> str:
        return day.strftime(self.phrases["date_format"])

    def chart(self, chart: "Chart") -> "Chart":
        """The chart with this language's decimal mark in those of its ticks that are numbers."""

        def marked(axis: "Axis") -> "Axis":
            pattern = r"^(-?\d+)\.(?=\d+(e[-+]\d+|%)?$)"
            mark = rf"\1{self.phrases['decimal']}"
            return axis._replace(ticks=[(at, re.sub(pattern, mark, label)) for at, label in axis.ticks])

        return replace(chart, x=marked(chart.x), y=marked(chart.y))

    def plain_number(self, text: str) -> str | None:
        """What `number` or `percent` wrote, with a decimal point and no grouping. Other text gives None."""
        plain = text.replace(self.phrases["thousands"], "").replace(self.phrases["decimal"], ".").removeprefix("+")
        return plain if re.fullmatch(r"-?\d+(\.\d*)?(e[-+]\d+)?%?", plain) else None

    def _with_separators(self, text: str) -> str:
        return text.translate({ord("."): self.phrases["decimal"], ord(","): self.phrases["thousands"]})
