"""Filling the regions of a membership matrix in parallel, on this machine's cores or on Dask workers."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from golfd.errors import InputError
from golfd.learning.arrays import Floats, squared_distances
from golfd.learning.voting import assemble, split

CLUSTER_PARTS = 2  # each part needs its own copy of the rows, so further cuts go by rows
MAX_ROW_PARTS = 8  # smaller regions cost more to hand over than to fill
DASK_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    executor: Executor
    workers: int

    def start(self, points: Floats, centres: Floats) -> Callable[[], Floats]:
        """Hand out the regions, and return a function that waits for the matrix of squared distances."""
        cluster_parts = min(CLUSTER_PARTS, self.workers, len(centres))
        row_parts = min(MAX_ROW_PARTS, self.workers // cluster_parts)
        regions = split(len(points), len(centres), row_parts, cluster_parts)
        futures = [
            self.executor.submit(squared_distances, points[region.rows], centres[region.clusters])
            for region in regions
        ]

        def finish() -> Floats:
            try:
                filled = [future.result() for future in futures]
            except Exception as error:
                raise InputError(f"a worker failed or was lost: {type(error).__name__}: {error}") from None
            return assemble(len(points), len(centres), zip(regions, filled, strict=True))

        return finish


@contextmanager
def local_pool() -> Iterator[Pool]:
    """Threads are enough: SciPy releases the interpreter's lock while it measures distances."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as executor:
        yield Pool(executor, cores)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install golfd with its `dask` extra") from None
    try:
        client = Client(address, timeout=DASK_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=DASK_TIMEOUT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        yield Pool(client.get_executor(pure=False), sum(client.nthreads().values()))
