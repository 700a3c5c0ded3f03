"""The two SciPy routines that a peer needs, loaded without the packages around them.

Importing `scipy.optimize` and `scipy.spatial` costs each peer 20 MiB and half of its time to start. The
routines are compiled modules that need neither. Their place is not public, so if a release moves them,
the public names serve.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import Any

import scipy


def _compiled(package: str, module: str, function: str) -> Callable[..., Any] | None:
    name = f"scipy.{package}.{module}"
    spec = PathFinder.find_spec(name, [f"{folder}/{package}" for folder in scipy.__path__])
    if name not in sys.modules and spec is not None and spec.loader is not None:
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return getattr(sys.modules.get(name), function, None)


def _distance(metric: str) -> Callable[..., Any]:
    compiled = _compiled("spatial", "_distance_pybind", f"cdist_{metric}")
    return compiled or partial(scipy.spatial.distance.cdist, metric=metric)


linear_sum_assignment = (
    _compiled("optimize", "_lsap", "linear_sum_assignment") or scipy.optimize.linear_sum_assignment
)
sqeuclidean, chebyshev = _distance("sqeuclidean"), _distance("chebyshev")
