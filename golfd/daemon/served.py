"""One model as the HTTP API shows it."""

import hashlib
from functools import cached_property

import numpy as np

from golfd.learning.arrays import Floats, squared_distances
from golfd.learning.classifier import Classifier
from golfd.learning.kinds import Kind
from golfd.learning.summary import Summary
from golfd.protocol.settings import Settings

SETTLED_BELOW = 0.1


class Served:
    def __init__(self, settings: Settings, clusters: Summary, recent: tuple[Floats, ...]) -> None:
        recipe = settings.recipe
        self.clusters, self._settings, self._recent = clusters, settings, recent
        self.voters = recent or (clusters.centres,)
        self.classifier = Classifier(clusters.centres, recipe.kind, recipe.fuzzifier, recipe.width)
        self.version = hashlib.sha256(clusters.centres.tobytes()).hexdigest()[:8]
        """The same wherever, and for as long as, the centroids are the same."""

    @cached_property
    def movement(self) -> float | None:
        """How far the centroids moved in the last generation, in cluster radii."""
        if len(self._recent) < 2:
            return None
        squared = squared_distances(self.clusters.centres, self._recent[-2]).min(1)
        return float(np.sqrt(self.clusters.weights @ squared / (self.clusters.inertia or 1)))

    @property
    def settled(self) -> bool:
        return self.movement is not None and self.movement < SETTLED_BELOW

    @cached_property
    def description(self) -> dict[str, object]:
        space, recipe = self._settings.space, self._settings.recipe
        return {
            "features": space.features,
            "centroids": space.unscaled(self.clusters.centres),
            "weights": self.clusters.weights,
            "radii": np.sqrt(self.clusters.spreads),
            "model_version": self.version,
            "model": recipe.kind,
            "k": self.clusters.size,
            **({"fuzzifier": recipe.fuzzifier} if recipe.kind is Kind.FUZZY else {}),
            **({} if recipe.width is None else {"width": recipe.width}),
            "scaling": {"origin": space.origin, "scale": space.scale},
        }
