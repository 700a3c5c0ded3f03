"""Filling the regions of a membership matrix in parallel, on this machine's cores or on Dask workers."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from golfd.errors import InputError
from golfd.learning.arrays import Floats, squared_distances
from golfd.learning.voting import assemble, split

CLUSTER_PARTS = 2  # each part needs its own copy of the rows, so further cuts go by rows
MAX_ROW_PARTS = 8  # smaller regions cost more to hand over than to fill
DASK_TIMEOUT_SECONDS = 10


class Future(Protocol):
    def result(self) -> Floats: ...


@dataclass(frozen=True)
class Pool:
    submit: Callable[..., Future]  # takes a function and its arguments
    workers: int

    def start(self, points: Floats, centres: Floats) -> Callable[[], Floats]:
        """Hand out the regions, and return a function that waits for the matrix of squared distances."""
        cluster_parts = min(CLUSTER_PARTS, self.workers, len(centres))
        row_parts = min(MAX_ROW_PARTS, self.workers // cluster_parts)
        regions = split(len(points), len(centres), row_parts, cluster_parts)
        with _workers_may_fail():
            futures = [
                self.submit(squared_distances, points[region.rows], centres[region.clusters])
                for region in regions
            ]

        def finish() -> Floats:
            with _workers_may_fail():
                filled = [future.result() for future in futures]
            return assemble(len(points), len(centres), zip(regions, filled, strict=True))

        return finish


@contextmanager
def _workers_may_fail() -> Iterator[None]:
    """Dask has an exception for each way to lose a task, and passes on whatever a worker raises."""
    try:
        yield
    except Exception as error:
        raise InputError(f"the workers failed or were lost: {error!r}") from None


@contextmanager
def local_pool() -> Iterator[Pool]:
    """Threads are enough: SciPy releases the interpreter's lock while it measures distances."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as executor:
        yield Pool(executor.submit, cores)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs Dask: install golfd with its `dask` extra") from None
    for name in ("distributed", "distributed.client"):  # they log tracebacks of the faults reported here
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # a client that is given a bad address hangs as it closes
        client = Client(address, timeout=DASK_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=DASK_TIMEOUT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        # Not `client.get_executor()`: its futures can wait for ever once the scheduler is lost.
        yield Pool(partial(client.submit, pure=False), sum(client.nthreads().values()))
