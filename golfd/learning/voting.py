"""The voting algorithm (Jameel, 2017): regions of a membership matrix, renormalisation, reconciliation.

A region holds squared distances, not memberships. They do not depend on the region's bounds, so every
split gives the serial answer; memberships normalised within a region would not.
"""

from collections.abc import Iterable
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from golfd.learning.arrays import Floats, Indices


class Region(NamedTuple):
    rows: slice
    clusters: slice


def split(rows: int, clusters: int, row_parts: int, cluster_parts: int) -> list[Region]:
    """Cut a matrix into a grid of nearly equal regions, none of them empty."""
    return [Region(*sides) for sides in product(_cut(rows, row_parts), _cut(clusters, cluster_parts))]


def _cut(length: int, parts: int) -> list[slice]:
    edges = sorted({length * part // parts for part in range(parts + 1)})
    return [slice(*ends) for ends in pairwise(edges)]


def assemble(rows: int, clusters: int, filled: Iterable[tuple[Region, Floats]]) -> Floats:
    """The whole matrix, from regions that cover it, in any order."""
    matrix = np.empty((rows, clusters))
    for region, scores in filled:
        matrix[region] = scores
    return matrix


def renormalise(scores: Floats) -> Floats:
    """Divide each row by its sum."""
    sums: Floats = scores.sum(axis=1, keepdims=True)
    return scores / sums


def one_hot(labels: Indices, clusters: int) -> Floats:
    memberships = np.zeros((len(labels), clusters))
    memberships[np.arange(len(labels)), labels] = 1.0
    return memberships


def fuzzy_memberships(squared_distances: Floats, fuzzifier: float) -> Floats:
    """Fuzzy C-means memberships. A point on a centre belongs to it alone, or equally to all that coincide."""
    nearest = squared_distances.min(axis=1, keepdims=True)
    # Relative to the nearest centre, every score lies in [0, 1] and each row holds a 1: nothing overflows.
    scores = np.ones(squared_distances.shape)
    np.divide(nearest, squared_distances, out=scores, where=squared_distances > nearest)
    return renormalise(scores ** (1 / (fuzzifier - 1)))


def elect(memberships: Floats, squared_distances: Floats) -> Indices:
    """Rule (u): of the clusters with the largest share of a point, the nearest; then the lowest number.

    The paper lets any cluster with a share claim the point, and breaks ties at random. But the current
    model always claims the nearest cluster, so the other voters would never count.
    """
    claims = memberships == memberships.max(axis=1, keepdims=True)
    # The cap keeps a claimant ahead of the rest even where its distance has overflowed.
    capped = np.minimum(squared_distances, np.finfo(np.float64).max)
    labels: Indices = np.where(claims, capped, np.inf).argmin(axis=1)
    return labels


def raise_to_half(memberships: Floats, labels: Indices) -> Floats:
    """Rule (p): a winner with less than half gets half, and the others shrink in proportion.

    As printed, the rule adds the difference to the runner-up too, so that the row sums to more than 1.
    """
    winners = np.arange(len(labels)), labels
    share = memberships[winners]
    raised: Floats = memberships * (0.5 / (1 - np.minimum(share, 0.5)))[:, None]
    raised[winners] = np.maximum(share, 0.5)
    return raised


def break_ties(memberships: Floats, labels: Indices) -> None:
    """Where another cluster equals the winner, lift the winner by the smallest step that a float has."""
    top = memberships.max(axis=1)
    tied = np.flatnonzero((memberships == top[:, None]).sum(axis=1) > 1)
    memberships[tied, labels[tied]] = np.nextafter(top[tied], 1.0)
