import sys

import pytest

from tests.programs import output

COMPARE = """
import numpy as np
{before}
from golfd.learning import kernels
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
a, b = np.random.default_rng(0).normal(size=(2, 9, 6))[:, ::-1, ::2]
print((kernels.sqeuclidean(a, b) == cdist(a, b, "sqeuclidean")).all())
print((kernels.chebyshev(a, b) == cdist(a, b, "chebyshev")).all())
print(np.array_equal(kernels.linear_sum_assignment(a), linear_sum_assignment(a)))
"""
MOVED = """
import scipy.optimize, scipy.spatial
del scipy.optimize._lsap.linear_sum_assignment, scipy.spatial._distance_pybind.cdist_sqeuclidean
"""


@pytest.mark.parametrize("before", ["", "import scipy.optimize", MOVED], ids=["first", "second", "moved"])
def test_they_are_scipys_public_routines(before):
    assert output(sys.executable, "-c", COMPARE.format(before=before)).split() == ["True"] * 3
