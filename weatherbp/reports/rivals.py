"""Who has been better, by how much, and whether that is beyond chance: in one sentence for a report or a page."""

import math

from weatherbp.reports.language import Phrases
from weatherbp.verification.pairs import GUIDANCE, OURS
from weatherbp.verification.rivals import HeadToHead

LEVEL_WITHIN = 0.005  # A smaller difference would be written as 0%.


def rival_name(rival: str, provider: str | None, words: Phrases) -> str:
    if rival != GUIDANCE:
        return words.term("methods", rival)
    return words("raw_of", provider=provider) if provider else words("raw")


def sentence(found: HeadToHead, provider: str | None, label: str, errors: tuple[str, str], words: Phrases) -> str:
    """`label` is the variable's, and `errors` are ours and theirs as text, with the unit."""
    sides = [(words.term("methods", OURS), errors[0]), (rival_name(found.rival, provider, words), errors[1])]
    (winner, lower), (loser, higher) = sides if found.ours <= found.theirs else reversed(sides)
    gain = 1 - min(found.ours, found.theirs) / max(found.ours, found.theirs) if found.ours != found.theirs else 0
    return words(
        "rivals_level" if gain < LEVEL_WITHIN else "rival_ahead",
        label=label,
        winner=winner,
        loser=loser,
        gain=words.percent(gain),
        score=words.term("rival_scores", found.score),
        lower=lower,
        higher=higher,
        days=words.counted(found.days, "day"),
        certainty=words.term("certainties", certainty(found)),
    )


def certainty(found: HeadToHead) -> str:
    """A key of the phrases' `certainties`."""
    if math.isnan(found.low):
        return "too_early"
    return "beyond_chance" if found.beyond_chance else "may_be_chance"
