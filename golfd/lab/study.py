"""A data set made ready for a swarm: the settings that suit it, and one scaled row for each peer."""

import secrets
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np

from golfd.daemon.keys import new_key
from golfd.lab.choices import Scale
from golfd.lab.sample import recipe_like, space_like, tame
from golfd.learning.arrays import Floats, Indices
from golfd.learning.recipe import Recipe
from golfd.protocol.settings import Settings

PENGUINS = Path(str(files("golfd.lab").joinpath("penguins.csv")))
PENGUIN_SPECIES = 3


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    points: Floats
    labels: Indices | None
    tame: Indices
    """The rows that are not wild. Only they set the scale, and only they are scored."""


def new_name() -> str:
    return f"swarm-{secrets.token_hex(3)}"


def choose_rows(rows: int, peers: int, rng: np.random.Generator) -> Indices:
    """A random sample, in the file's order. Beyond the number of rows, each row serves several peers."""
    repeats, rest = divmod(peers, rows)
    return np.sort(np.concatenate((np.arange(rows).repeat(repeats), rng.permutation(rows)[:rest])))


def prepare(
    features: tuple[str, ...],
    points: Floats,
    labels: Indices | None,
    recipe: Recipe,
    scale: Scale,
    rng: np.random.Generator,
) -> Study:
    rows = tame(points, scale)
    space = space_like(features, points[rows], scale)
    scaled = space.scaled(points)
    settings = Settings(new_name(), space, recipe_like(recipe, scaled[rows], rng), (new_key(),))
    return Study(settings, scaled, labels, rows)
