"""Fuzzy C-means on a summary."""

import numpy as np

from golfd.learning.arrays import Floats, squared_distances
from golfd.learning.summary import Summary
from golfd.learning.voting import fuzzy_memberships

MAX_STEPS = 200
TOLERANCE = 1e-6
TINY = 1e-30
# On average a row's points lie farther from every centre than their mean does, by the row's spread. But
# memberships favour the points that lie nearer. With all of the spread, centres drift together; with none,
# they stick to rows. Half came within about 0.1% of the best share on each of seven data sets.
SPREAD_SHARE = 0.5


def describe(summary: Summary, centres: Floats, fuzzifier: float) -> Summary:
    """The clusters of `centres` as they stand. Their `inertia` is the fuzzy objective."""
    return _step(summary, centres, fuzzifier)[0]


def c_means(summary: Summary, centres: Floats, fuzzifier: float) -> Summary:
    objective = np.inf
    for _ in range(MAX_STEPS):
        clusters, centres = _step(summary, centres, fuzzifier)
        if clusters.inertia >= objective * (1 - TOLERANCE):
            break
        objective = clusters.inertia
    return clusters


def _step(summary: Summary, centres: Floats, fuzzifier: float) -> tuple[Summary, Floats]:
    squared = squared_distances(summary.centres, centres) + SPREAD_SHARE * summary.spreads[:, None]
    memberships = fuzzy_memberships(squared, fuzzifier)
    weights = summary.weights @ memberships + TINY
    pulls = summary.weights[:, None] * memberships**fuzzifier + TINY
    moved = pulls.T @ summary.centres / pulls.sum(0)[:, None]
    return Summary(weights, centres, (pulls * squared).sum(0) / weights), moved
