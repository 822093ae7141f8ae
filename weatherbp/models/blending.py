"""How much of the built-in model goes into a station's own."""

import numpy as np

LEAST_SHARE = 0.12  # that it usually earns beside a long record
SHARE_DAYS = 170  # of record, by which its usual share has fallen half-way to that
LONE_MEMBER = 0.75  # held-out errors are one member's, beside which it earns more than beside the whole ensemble


def parent_share(own: np.ndarray, theirs: np.ndarray, days: float) -> np.ndarray:
    """(knot, variable): the parent's weight in the blend, from the held-out errors (case, knot, variable) of each.

    It is the least-squares weight, smoothed over leads and drawn towards what a record of this length usually earns.
    """
    usual = LEAST_SHARE + (1 - LEAST_SHARE) * SHARE_DAYS / (SHARE_DAYS + days)
    apart = np.nan_to_num(own - theirs)
    found = (np.nan_to_num(own) * apart).sum(0) / (np.square(apart).sum(0) + 1e-9)
    places = np.arange(len(found))
    near = np.exp(-np.square((places[:, None] - places) / 5))
    found = (near @ found / near.sum(1, keepdims=True)).clip(0, 1)
    found *= LONE_MEMBER + (1 - LONE_MEMBER) * found
    trust = days / (days + 3 * SHARE_DAYS)
    return (usual + trust * (found - usual)).astype(np.float32)
