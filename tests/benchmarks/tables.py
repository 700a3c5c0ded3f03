"""Run cases on every core, and print the results as Markdown."""

import gc
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np


def _without_collector(function, case):
    gc.disable()  # As `golfd simulate` runs.
    result = function(*case)
    gc.collect()
    print(function.__name__, *case[1:], str(result)[:600], file=sys.stderr, flush=True)
    return result


def in_parallel(function, cases):
    """Each case's result, by case. A case is the data folder and any further arguments."""
    cases = list(cases)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return dict(zip(cases, pool.map(_without_collector, [function] * len(cases), cases), strict=True))


def median_and_worst(values, style=".3f", worst=max):
    return f"{np.median(values):{style}} ({worst(values):{style}})"


def print_table(title, heading, rows):
    print(f"\n### {title}\n\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
