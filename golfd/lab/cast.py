"""Make the peers of a study, the same way for the simulator and for a swarm of real processes."""

import random
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from golfd.lab.baselines import Ftd, Golf, Greedy
from golfd.lab.choices import Algorithm
from golfd.lab.study import Study
from golfd.learning.arrays import Floats
from golfd.learning.kmeans import grow
from golfd.learning.summary import Summary
from golfd.protocol.learner import Learner
from golfd.protocol.peer import Peer
from golfd.protocol.weighted import Weighted
from golfd.protocol.wire import MAX_DATAGRAM

SEEDS_PER_PEER = 5

Seed = TypeVar("Seed")


class Cast:
    def __init__(self, study: Study, algorithm: Algorithm, seed: int | None, longest_datagram: int) -> None:
        """The paper's messages are lost whole, so they travel in datagrams of up to `longest_datagram`."""
        self.study, self.algorithm = study, algorithm
        self.is_paper = algorithm is not Algorithm.WEIGHTED
        self._recipe, self._seal = study.settings.recipe, study.settings.seal()
        self._max_datagram = longest_datagram if self.is_paper else MAX_DATAGRAM
        if algorithm is Algorithm.FTD:
            rng = np.random.default_rng(seed)
            first = rng.choice(study.points, 1)
            self._start = grow(Summary.of_points(study.points), first, self._recipe.k, rng)

    @property
    def blur(self) -> float:
        return 0 if self.is_paper else self._recipe.blur

    def peer(self, row: int, offset: Floats, period: float, rng: random.Random) -> Peer:
        """`offset` is in scaled units."""
        learner = self._learner(self.study.points[row] + offset, rng)
        return Peer(
            rng.randrange(1, 2**64), learner, self._seal, period, rng, max_datagram=self._max_datagram
        )

    def _learner(self, point: Floats, rng: random.Random) -> Learner:
        match self.algorithm:
            case Algorithm.WEIGHTED:
                return Weighted(self._recipe, point, rng)
            case Algorithm.GREEDY:
                return Greedy(self._recipe, point, rng)
            case Algorithm.FTD:
                return Ftd(self._recipe, point, rng, self._start, len(self.study.points))
            case Algorithm.SIMPLE:
                return Golf(self._recipe, point, rng, None)
        return Golf(self._recipe, point, rng, self.algorithm is Algorithm.HUNGARIAN)


def choose_seeds(earlier: Sequence[Seed], rng: random.Random) -> list[Seed]:
    return rng.sample(earlier, min(SEEDS_PER_PEER, len(earlier)))
