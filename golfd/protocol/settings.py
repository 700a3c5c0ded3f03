"""What all peers of one swarm have in common."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from golfd.learning.recipe import Recipe
from golfd.learning.space import Space
from golfd.protocol.seal import Seal
from golfd.protocol.wire import pack


@dataclass(frozen=True, eq=False)
class Settings:
    name: str
    space: Space
    recipe: Recipe
    keys: tuple[bytes, ...] = field(repr=False)

    @cached_property
    def fingerprint(self) -> bytes:
        """Peers hear each other only if this is the same. The blur and the keys may change under it."""
        space, recipe = self.space, self.recipe
        scaling = space.origin.astype("<f8").tobytes(), space.scale.astype("<f8").tobytes()
        model = recipe.kind.value, recipe.k, float(recipe.fuzzifier), float(recipe.width or 0)
        return hashlib.sha256(pack([self.name, space.features, *scaling, *model])).digest()[:16]

    def seal(self) -> Seal:
        return Seal(self.keys, self.fingerprint)
