"""What one peer costs at the default period, and how long the commands take."""

import signal
import tempfile
import time
import timeit
from functools import partial

import numpy as np
import psutil

from tests.benchmarks.tables import median_and_worst, print_table
from tests.processes import PENGUIN_POINTS, Fleet, golfd, wait_for

PEERS = 30  # Enough to fill the views.
SECONDS = 120
REPEATS = 10


def totals(peers):
    """For each peer: CPU seconds, payload bytes sent, and datagrams sent."""
    series = "golfd_process_cpu_seconds_total", "golfd_sent_bytes_total", "golfd_datagrams_sent_total"
    return np.array([[peer.metric(name) for name in series] for peer in peers])


def restart(peer):
    """Seconds to stop, and from the start to the first answer from the saved model."""
    stopping = timeit.timeit(partial(peer.stop, signal.SIGTERM), number=1)
    started_at = time.monotonic()
    peer.start()
    wait_for(lambda: peer.request("GET", "/v1/model")[0] == 200, pause=0.005)
    return stopping, time.monotonic() - started_at


def main(folder, seeds):
    with tempfile.TemporaryDirectory() as state, Fleet(state, period=1) as fleet:
        peers = fleet.start(np.random.default_rng(seeds[0]).permutation(PENGUIN_POINTS)[:PEERS])
        before = totals(peers)
        time.sleep(SECONDS)
        cpu, payload, datagrams = (totals(peers) - before).T / SECONDS
        memory = [psutil.Process(peer.process.pid).memory_full_info() for peer in peers]
        stopping, starting = zip(*map(restart, peers[:REPEATS]), strict=True)
        rows = [
            ("share of a core", median_and_worst(cpu, ".2%")),
            ("private MiB", median_and_worst([used.uss / 2**20 for used in memory], ".1f")),
            (
                "resident MiB, with shared libraries",
                median_and_worst([used.rss / 2**20 for used in memory], ".1f"),
            ),
            (
                "KB/s sent, with IPv4 and UDP headers",
                median_and_worst((payload + 28 * datagrams) / 1000, ".2f"),
            ),
            ("seconds from start to serving", median_and_worst(starting, ".2f")),
            ("seconds from SIGTERM to exit", median_and_worst(stopping, ".2f")),
        ]
        for command in (["--help"], ["status", "--url", peers[0].url]):
            times = timeit.repeat(partial(golfd, *command, check=True), number=1, repeat=REPEATS)
            rows.append((f"seconds for `golfd {command[0]}`", median_and_worst(times, ".2f")))
    print_table("One peer on the penguins", ["", "median (worst)"], rows)
