"""How often `verify` calls a difference between two forecasts beyond chance when there is none, and when there is.

    python benchmarks/verify_verdicts.py [SITE...]

Made-up forecasts are issued every 6 hours with 72 leads. Each side's error is a spell of weather that all its forecasts
of a time share, which fades by 1/e over the days given, plus a part that grows with the lead and lasts through a run.

A SITE is a folder with observations.csv.gz and guidance.csv.gz. Its hindcast by the built-in model is set against the
raw runs. Their losses are scaled to be level over the whole record, so any verdict on a stretch of it is a false alarm.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import weatherbp
from weatherbp.config import load_settings
from weatherbp.verification import rivals
from weatherbp.verification.verify import evaluate

TRIALS = 1000
PERIODS = (14, 30, 90, 365)
SPELL_DAYS = (1, 2, 4)
STEP_HOURS = 6
LEADS = 72 // STEP_HOURS


def red_noise(generator: np.random.Generator, shape: tuple[int, ...], steps_to_fade: float) -> np.ndarray:
    """Series along the first axis with a variance of one."""
    kept = np.exp(-1 / steps_to_fade)
    values = generator.normal(size=shape)
    for step in range(1, shape[0]):
        values[step] = kept * values[step - 1] + np.sqrt(1 - kept**2) * values[step]
    return values


def share_beyond_chance(days: int, spell_days: float, their_scale: float) -> float:
    generator = np.random.default_rng(0)
    a_day = 24 // STEP_HOURS
    steps = days * a_day
    valid = np.arange(steps)[:, None] + np.arange(1, LEADS + 1)
    spells = red_noise(generator, (steps + LEADS + 1, 2, TRIALS), spell_days * a_day)
    verdicts = []
    for trial in range(TRIALS):
        own = red_noise(generator, (LEADS, steps, 2), a_day).swapaxes(0, 1)
        errors = spells[valid, :, trial] + own * np.sqrt(np.arange(1, LEADS + 1) / LEADS)[:, None]
        errors[valid >= steps] = np.nan
        ours, theirs = np.abs(errors[..., 0]), np.abs(errors[..., 1]) * their_scale
        (found,) = rivals.compare([rivals.sum_by_day("rival", "variable", "mae", valid // a_day, ours, theirs, theirs)])
        verdicts.append(found.beyond_chance)
    return float(np.mean(verdicts))


def false_alarms_at(site: Path, days: int = 14) -> list[bool]:
    """The verdict on each stretch of so many days, for each variable."""
    data, guidance = site / "observations.csv.gz", site / "guidance.csv.gz"
    start = weatherbp.read(data).index[0] + pd.Timedelta(days=14)
    hindcast = weatherbp.forecast(data, "builtin", guidance=guidance, start=start, every="11h")
    evaluation, _ = evaluate(hindcast, data, load_settings(None, {}), guidance=guidance)
    verdicts = []
    for _, rows in pd.concat(evaluation.totals.by_day).query("score == 'mae'").groupby("variable"):
        rows = rows.assign(theirs=rows.theirs * rows.ours.sum() / rows.theirs.sum())
        for first in range(rows.day.min(), rows.day.max() - days + 2):
            stretch = rows[rows.day.between(first, first + days - 1)]
            verdicts += [one.beyond_chance for one in rivals.compare([stretch]) if one.days == days]
    return verdicts


def main() -> None:
    print(f"{'called beyond chance after':42}" + "".join(f"{days:5} d" for days in PERIODS))
    for label, spell_days, scale in [
        *((f"equal, with spells of {spell} d", spell, 1.0) for spell in SPELL_DAYS),
        ("ours 25% better, with spells of 1 d", 1, 1 / 0.75),
    ]:
        shares = [share_beyond_chance(days, spell_days, scale) for days in PERIODS]
        print(f"{label:42}" + "".join(f"{share:7.1%}" for share in shares), flush=True)
    for site in map(Path, sys.argv[1:]):
        verdicts = false_alarms_at(site)
        print(f"{site.name:42}{np.mean(verdicts):7.1%} of {len(verdicts)} stretches", flush=True)


if __name__ == "__main__":
    main()
