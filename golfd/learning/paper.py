"""The rules of Berta, Hegedűs and Ormándi (ESANN 2014). A model is up to k centroids, unweighted."""

import random

import numpy as np

from golfd.learning.arrays import Floats, squared_distances
from golfd.learning.match import match
from golfd.learning.summary import Summary

ALPHA = 1 / 125


def update(model: Floats, point: Floats, k: int) -> Floats:
    """Algorithm 2: collect the point as a centroid, or move the nearest one toward it."""
    if len(model) < k:
        return np.concatenate((model, point[None]))
    offsets = point - model
    nearest = np.vecdot(offsets, offsets).argmin()
    moved = model.copy()
    moved[nearest] += ALPHA * offsets[nearest]
    return moved


def merge(a: Floats, b: Floats, k: int, hungarian: bool, rng: random.Random) -> Floats:
    """Algorithm 3: pair the centroids, by index or by least total distance, and average each pair."""
    if len(a) < k or len(b) < k:
        union = np.concatenate((a, b))
        return union[sorted(rng.sample(range(len(union)), min(k, len(union))))]
    if hungarian:
        b = b.take(match(np.sqrt(squared_distances(a, b)))[1], 0)
    return (a + b) / 2


def fuse_closest(a: Summary, b: Summary, k: int) -> Summary:
    """The `greedy` baseline's merge (Eyal, Keidar and Rom): the union, with its closest centroids fused."""
    union = Summary(*map(np.concatenate, zip(a, b, strict=True)))
    while union.size > k:
        squared = squared_distances(union.centres, union.centres)
        np.fill_diagonal(squared, np.inf)
        first, second = sorted(divmod(int(squared.argmin()), union.size))
        union = union.fuse(np.insert(np.arange(union.size - 1), second, first), union.size - 1)
    return union
