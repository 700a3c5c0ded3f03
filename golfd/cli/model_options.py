"""The flags that say what to learn, shared by `init`, `swarm` and `simulate`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from golfd.errors import InputError
from golfd.lab.choices import Scale
from golfd.learning.kinds import Kind

if TYPE_CHECKING:
    from golfd.lab.study import Study
    from golfd.lab.table import Table
    from golfd.learning.recipe import Recipe

K = Annotated[int | None, Option("--k", "-k", help="The number of clusters; for fixed-width, the most.")]
Model = Annotated[Kind, Option(help="The kind of clustering.")]
Width = Annotated[
    float | None, Option(metavar="W", help="For fixed-width: a cluster's radius, in scaled units.")
]
Fuzzifier = Annotated[float, Option(metavar="M", help="For fuzzy: how soft memberships are.")]
Blur = Annotated[
    float | None,
    Option(metavar="B", help="The offset's size, in scaled units. Default: half the spread within clusters."),
]
Scaling = Annotated[Scale, Option(help="How to scale the columns.")]
Seed = Annotated[
    int | None, Option(min=0, metavar="S", help="Repeat the same random choices. Never used for keys.")
]


def recipe_for(
    dimensions: int, k: int | None, model: Kind, width: float | None, fuzzifier: float
) -> "Recipe":
    from golfd.learning.recipe import DEFAULT_MAX_CLUSTERS, Recipe

    if (width is None) == (model is Kind.FIXED_WIDTH):
        raise InputError("--model fixed-width and --width go together")
    if k is None and width is None:
        raise InputError("give the number of clusters with --k")
    return Recipe(dimensions, DEFAULT_MAX_CLUSTERS if k is None else k, model, fuzzifier, width)


def study_for(
    table: "Table",
    recipe: "Recipe",
    scale: Scale,
    blur: float | None,
    seed: int | None,
    peers: int | None = None,
) -> "Study":
    from dataclasses import replace

    import numpy as np

    from golfd.lab.study import choose_rows, prepare

    rng, count = np.random.default_rng(seed), len(table.points)
    rows = choose_rows(count, peers or count, rng)
    if len(rows) < count:
        print(f"Using a random sample of {len(rows):,} of the {count:,} rows.", file=sys.stderr)
    elif len(rows) > count:
        print(f"There are only {count:,} rows, so some peers hold the same one.", file=sys.stderr)
    labels = None if table.labels is None else table.labels[rows]
    study = prepare(table.features, table.points[rows], labels, recipe, scale, rng)
    if wild := len(rows) - len(study.tame):
        print(
            f"Wild rows, far from all the rest, that neither set the scale nor count: {wild:,}.",
            file=sys.stderr,
        )
    if blur is None:
        return study
    return replace(study, settings=replace(study.settings, recipe=replace(study.settings.recipe, blur=blur)))
