"""The benchmarks' data sets, their reference results, and Markdown tables."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from golfd.lab.choices import Scale
from golfd.lab.study import PENGUINS, choose_rows, prepare
from golfd.lab.table import ReadOptions, read_table
from golfd.learning.recipe import Recipe

# The scaling that each public set is usually given. Any other file gets the default; k is its classes.
SCALES = dict.fromkeys(
    ("malicious-urls-approx", "reuters", "digits", "pendigits", "s1", "a3", "unbalance"), Scale.NONE
) | {"spambase": Scale.MINMAX}
GENERATED = "generated"


def set_names(folder):
    found = sorted(path.name.removesuffix(".csv.gz") for path in Path(folder).glob("*.csv.gz"))
    return [*(found or ["penguins"]), GENERATED]


def generate(rng, rows, k=None, dimensions=None):
    """Stretched Gaussian clusters of unequal sizes."""
    k, dimensions = k or rng.integers(4, 13), dimensions or rng.integers(3, 21)
    labels = np.sort(rng.choice(k, rows, p=rng.dirichlet(np.full(k, 5.0))))
    stretch = rng.uniform(0.5, 1.5, (k, dimensions))
    centres = rng.normal(0, 4, (k, dimensions))
    return centres[labels] + stretch[labels] * rng.normal(size=(rows, dimensions)), labels


def study_of(points, labels, seed=0, scale=Scale.STANDARD, k=None, **recipe):
    features = tuple(f"x{i}" for i in range(points.shape[1]))
    recipe = Recipe(len(features), k or len(np.unique(labels)), **recipe)
    return prepare(features, points, labels, recipe, scale, np.random.default_rng(seed))


def load(folder, name, seed, rows=None, **recipe):
    """A random sample, sorted by class."""
    rng = np.random.default_rng(seed)
    if name == GENERATED:
        return study_of(*generate(rng, rows or 5000), seed, **recipe)
    path = PENGUINS if name == "penguins" else next(Path(folder).glob(f"{name}.*.gz"))
    table = read_table(path, ReadOptions())
    chosen = choose_rows(len(table.points), min(rows or np.inf, len(table.points)), rng)
    chosen = chosen[np.argsort(table.labels[chosen], kind="stable")]
    return study_of(
        table.points[chosen], table.labels[chosen], seed, SCALES.get(name, Scale.STANDARD), **recipe
    )


def with_blur(study, blur):
    return replace(study, settings=replace(study.settings, recipe=replace(study.settings.recipe, blur=blur)))


def reference(points, k, labels=None):
    """The better of scikit-learn's best of ten and its run from the class means."""
    fits = [KMeans(k, n_init=10, random_state=0).fit(points)]
    if labels is not None and len(classes := np.unique(labels)) == k:
        fits.append(KMeans(k, init=np.array([points[labels == c].mean(0) for c in classes])).fit(points))
    return min(fits, key=lambda fit: fit.inertia_)


def print_table(title, heading, rows):
    print(f"\n### {title}\n\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
