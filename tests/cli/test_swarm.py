"""`golfd swarm`, with real processes."""

import json
import re
import signal
import subprocess
from http.client import HTTPConnection

import numpy as np
import psutil
import pytest

from tests.processes import GOLFD, golfd, wait_for
from tests.trials import generate, inertia, reference


@pytest.mark.parametrize("loss", [0, 0.5])
def test_real_peers_reach_central_kmeans(tmp_path, loss):
    points, _ = generate(np.random.default_rng(0), 90, 3, 8)
    np.savetxt(tmp_path / "rows.csv", points, delimiter=",")
    done = golfd("swarm", tmp_path / "rows.csv", "--k", 3, "--loss", loss, "--json")
    run, scale = json.loads(done.stdout), points.std(0)
    assert (run["peers"], len(run["models"])) == (90, 20)
    best = reference(points / scale, 3).inertia_
    assert np.mean([inertia(points / scale, model / scale) for model in run["models"]]) < 1.05 * best


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_kept_swarm_answers_and_leaves_no_process_however_it_ends(ending):
    command = [*GOLFD, "swarm", "--peers", "12", "--cycles", "10", "--keep"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as swarm:
        try:
            invitation = next(line for line in swarm.stderr if "curl" in line)
            address, path, body = re.search(r"http://(\S+?)(/\S+) -d '(.*)'", invitation).groups()
            connection = HTTPConnection(address, timeout=30)
            connection.request("POST", path, body)
            assert len(json.load(connection.getresponse())["labels"]) == 1
            family = psutil.Process(swarm.pid).children(recursive=True)
        finally:
            swarm.send_signal(ending)
        assert "bill_length_mm" in swarm.stdout.read() and "Traceback" not in swarm.stderr.read()
    assert len(family) == 13
    assert wait_for(lambda: not any(map(is_alive, family)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
