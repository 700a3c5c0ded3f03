"""Weighted centroids: what peers gossip, and what a model is made of."""

from typing import NamedTuple, Self

import numpy as np

from golfd.learning.arrays import Floats, Indices, totals


class Summary(NamedTuple):
    """Each row stands for some points: their share of all points, their mean, and their variance."""

    weights: Floats
    centres: Floats
    spreads: Floats
    """Mean squared distance from the row's points to its centre."""

    @classmethod
    def of_points(cls, points: Floats) -> Self:
        return cls(np.full(len(points), 1 / len(points)), points, np.zeros(len(points)))

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def inertia(self) -> float:
        """Mean squared distance from a point to the centre of its row."""
        return float(self.weights @ self.spreads)

    def take(self, rows: Indices) -> "Summary":
        """These rows, in this order, with their weights scaled to sum to 1."""
        weights = self.weights[rows]
        return Summary(weights / weights.sum(), self.centres[rows], self.spreads[rows])

    def fuse(self, groups: Indices, count: int) -> "Summary":
        """One row for each of `count` groups, none empty. Total weight, mean and variance are kept."""
        weights = totals(groups, self.weights, count)
        shares = np.zeros((count, len(groups)))
        shares[groups, np.arange(len(groups))] = self.weights / weights[groups]
        centres = shares.dot(self.centres)
        offsets = self.centres - centres.take(groups, 0)
        return Summary(weights, centres, shares.dot(self.spreads + np.vecdot(offsets, offsets)))
