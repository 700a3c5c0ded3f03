"""The systemd unit and the Kubernetes manifests, by their own tools and against the real command."""

import re
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from tests.deploy.stack import ROOT
from tests.processes import golfd
from tests.programs import output, program

UNIT = (ROOT / "deploy/systemd/golfd.service").read_text()
MANIFESTS = list(yaml.safe_load_all((ROOT / "deploy/kubernetes/golfd.yaml").read_text()))
POD = MANIFESTS[-1]["spec"]["template"]
[CONTAINER] = POD["spec"]["containers"]


@pytest.fixture
def unit(tmp_path):
    """systemd checks that the programs exist, so they are swapped for one that does."""
    path = tmp_path / "golfd.service"
    path.write_text(re.sub(r"^(Exec\w+)=\S+", rf"\1={Path(sys.executable)}", UNIT, flags=re.M))
    return path


def test_systemd_accepts_the_unit(unit):
    assert output(program("systemd-analyze"), "verify", "--recursive-errors=no", unit) == ""


def test_systemd_rates_the_unit_as_little_exposed(unit):
    report = output(program("systemd-analyze"), "security", "--offline=yes", unit)
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) < 2


def test_every_flag_in_them_exists():
    command = re.search(r"^ExecStart=.*", UNIT, re.M)[0].split() + CONTAINER["args"]
    assert {word for word in command if word.startswith("--")} <= set(golfd("run", "--help").stdout.split())


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda manifest: manifest["kind"])
@pytest.mark.parametrize("version", ["1.28", kubernetes_validate.utils.latest_version()])
def test_kubernetes_accepts_the_manifest(manifest, version):
    assert kubernetes_validate.validate(manifest, version, strict=True)


def test_pods_can_find_each_other_before_any_is_ready():
    seed = CONTAINER["args"][CONTAINER["args"].index("--join") + 1]
    [service] = [manifest["spec"] for manifest in MANIFESTS if manifest["metadata"]["name"] == seed]
    assert (service["clusterIP"], service["publishNotReadyAddresses"]) == ("None", True)
    assert service["selector"] == POD["metadata"]["labels"]


def test_a_lone_peer_passes_the_probes_that_would_restart_it_and_fails_readiness(fleet):
    peer = fleet.add([39.1, 18.7, 181, 3750]).up()
    paths = [CONTAINER[f"{probe}Probe"]["httpGet"]["path"] for probe in ("startup", "liveness", "readiness")]
    assert [peer.request("GET", path)[0] for path in paths] == [200, 200, 503]
