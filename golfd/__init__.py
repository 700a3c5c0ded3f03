"""Gossip K-Means: devices that each hold one private point learn a shared clustering."""

import os

__version__ = "0.1.0"

# OpenBLAS reads this once, when NumPy or SciPy loads it. golfd's matrices are too small to gain from
# threads, and two idle pools in each of hundreds of peers cost memory and time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
