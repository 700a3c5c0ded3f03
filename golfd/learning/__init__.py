"""The mathematics of clustering. NumPy and SciPy only: no I/O and no clock."""
