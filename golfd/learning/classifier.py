"""Labels, distances and memberships of points under a finished model, all in scaled units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfd.learning.arrays import Floats, Indices, squared_distances
from golfd.learning.kinds import Kind
from golfd.learning.match import match
from golfd.learning.voting import break_ties, elect, fuzzy_memberships, one_hot, raise_to_half, renormalise


@dataclass(frozen=True, eq=False)
class Classifier:
    centres: Floats
    kind: Kind
    fuzzifier: float = 2.0
    width: float | None = None


class Answer(NamedTuple):
    labels: Indices
    distances: Floats  # to the labelled centre
    memberships: Floats | None
    outliers: NDArray[np.bool_] | None  # fixed-width only: farther than the width from every centre


def classify(
    classifier: Classifier, points: Floats, *, memberships: bool = False, voters: Sequence[Floats] = ()
) -> Answer:
    """`voters`, if any, are the centres of recent models, the classifier's own included."""
    squared = squared_distances(points, classifier.centres)
    votes = tally(classifier, points, voters) if len(voters) else None
    return decide(classifier, squared, memberships=memberships, votes=votes)


def tally(classifier: Classifier, points: Floats, voters: Sequence[Floats]) -> Floats:
    """The sum of the voters' membership matrices, in the classifier's numbering.

    A voter chooses among those of its centres that have a match in the classifier.
    """
    votes = np.zeros((len(points), len(classifier.centres)))
    for centres in voters:
        ours, theirs = match(squared_distances(classifier.centres, centres))
        squared = squared_distances(points, centres[theirs])
        if classifier.kind is Kind.FUZZY:
            votes[:, ours] += fuzzy_memberships(squared, classifier.fuzzifier)
        else:
            votes[np.arange(len(points)), ours[squared.argmin(axis=1)]] += 1
    return votes


def decide(
    classifier: Classifier, squared: Floats, *, memberships: bool = False, votes: Floats | None = None
) -> Answer:
    """Renormalise and reconcile a whole matrix of squared distances, however it was filled."""
    shares = None if votes is None else renormalise(votes)
    # With no vote, each region claims a point for its nearest cluster, so the nearest claimant is the
    # nearest of all. `argmin` takes the lowest number in a tie.
    labels = squared.argmin(axis=1) if shares is None else elect(shares, squared)
    distances = np.sqrt(squared[np.arange(len(labels)), labels])
    outliers = None
    if classifier.kind is Kind.FIXED_WIDTH and classifier.width is not None:
        outliers = (distances if shares is None else np.sqrt(squared.min(axis=1))) > classifier.width
    rows = _memberships(classifier, squared, labels, shares) if memberships else None
    return Answer(labels, distances, rows, outliers)


def _memberships(classifier: Classifier, squared: Floats, labels: Indices, shares: Floats | None) -> Floats:
    if classifier.kind is not Kind.FUZZY:
        return one_hot(labels, len(classifier.centres))
    rows = (
        fuzzy_memberships(squared, classifier.fuzzifier) if shares is None else raise_to_half(shares, labels)
    )
    break_ties(rows, labels)
    return rows
