"""Fixed-width clustering on a summary: as many clusters of one radius as the data need."""

import numpy as np

from golfd.learning.arrays import Floats, squared_distances
from golfd.learning.kmeans import assign, lloyd
from golfd.learning.summary import Summary

# A lone device or two must not found a cluster, or their points could never be flagged as outliers.
# In a small swarm a few devices are a real share of the data, so the share is capped.
MIN_PEERS = 2.5
MAX_MIN_SHARE = 0.02
ROUNDS = 3


def fixed_width(summary: Summary, start: Floats, width: float, limit: int, population: float) -> Summary:
    """At most `limit` clusters, more than `width` apart, that cover the summary's rows."""
    least = min(MIN_PEERS / population, MAX_MIN_SHARE)
    centres = start
    for _ in range(ROUNDS):
        clusters = _separate(summary, _cover(summary, centres, width), width)
        heaviest = np.argsort(-clusters.weights, kind="stable")[:limit]
        founded = clusters.weights[heaviest] >= min(least, clusters.weights.max())
        centres = clusters.centres[heaviest[founded]]
    # Rows left outside are outliers, and must not pull the centres toward them.
    squared = assign(summary, centres)[1]
    return lloyd(summary.take(np.flatnonzero(squared <= max(width**2, squared.min()))), centres)


def _cover(summary: Summary, centres: Floats, width: float) -> Floats:
    """The heaviest row outside every cluster founds a new one, until none is outside."""
    while (outside := assign(summary, centres)[1] > width**2).any():
        centres = np.concatenate((centres, summary.centres[[(summary.weights * outside).argmax()]]))
    return centres


def _separate(summary: Summary, centres: Floats, width: float) -> Summary:
    """Settle the centres, and drop the lighter of any two that lie inside each other's cluster."""
    while True:
        clusters = lloyd(summary, centres)
        squared = squared_distances(clusters.centres, clusters.centres)
        np.fill_diagonal(squared, np.inf)
        if squared.min() > width**2:
            return clusters
        pair = np.array(divmod(int(squared.argmin()), clusters.size))
        centres = np.delete(clusters.centres, pair[clusters.weights[pair].argmin()], 0)
