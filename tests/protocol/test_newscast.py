import random
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from golfd.protocol.address import pack_address
from golfd.protocol.drops import Dropped
from golfd.protocol.newscast import EXPIRY_CYCLES, VIEW_SIZE, View
from golfd.protocol.wire import pack
from tests.trials import Trial, blobs

THERE, ELSEWHERE = pack_address("192.0.2.1", 7946), pack_address("2001:db8::1", 7946)


def new_view(own_id=1):
    return View(own_id, 1.0, random.Random(0))


def components(peers):
    number = {peer.id: row for row, peer in enumerate(peers)}
    links = np.array([(number[peer.id], number[entry[0]]) for peer in peers for entry in peer.view.entries])
    return connected_components(coo_array((np.ones(len(links)), links.T)), connection="strong")[0]


def test_the_overlay_is_connected_and_even_though_all_join_through_one_seed():
    trial = Trial(blobs(200)).after(0)
    for peer in trial.peers:
        peer.seeds = trial.addresses[:1]
    trial.after(15)
    known = Counter()
    for _ in range(25):
        known.update(entry[0] for peer in trial.after(1).peers for entry in peer.view.entries)
        assert {len({entry[0] for entry in peer.view.entries} - {peer.id}) for peer in trial.peers} == {
            VIEW_SIZE
        }
    assert components(trial.peers) == 1
    in_degrees = np.array([known[peer.id] / 25 for peer in trial.peers])
    assert in_degrees.min() > VIEW_SIZE / 2 and in_degrees.max() < 2 * VIEW_SIZE


@pytest.mark.parametrize("peers", [10, 100])
def test_the_dead_are_forgotten(peers):
    trial = Trial(blobs(peers)).after(15).leave(range(peers // 2)).after(EXPIRY_CYCLES + 2)
    living = trial.peers[peers // 2 :]
    assert {entry[0] for peer in living for entry in peer.view.entries} == {peer.id for peer in living}
    assert components(living) == 1


def test_ages_are_relative_so_clocks_need_not_agree():
    ours, theirs = new_view(1), new_view(2)
    theirs.entries = [(3, ELSEWHERE, 86_400.0)]
    ours.merge(theirs.encode(86_405.0), 2, THERE, 10.0)
    assert ours.entries == [(2, THERE, 10.0), (3, ELSEWHERE, 4.75)]


def test_a_peer_is_its_id_and_has_one_entry_at_its_latest_address():
    view = new_view()
    view.merge(new_view(2).encode(0), 2, THERE, 1.0)
    view.merge(new_view(2).encode(0), 2, ELSEWHERE, 2.0)
    assert view.entries == [(2, ELSEWHERE, 2.0)]


def test_another_hosts_loopback_peers_are_reached_at_that_host():
    view = new_view()
    view.merge(pack([b"", [3], [pack_address("127.0.0.1", 9)], [0.0]]), 2, THERE, 0.0)
    assert view.entries[1][1] == pack_address("192.0.2.1", 9)


@pytest.mark.parametrize(
    ("peer", "address", "age"),
    [(3, pack_address(host, 1), 0.0) for host in ("0.0.0.0", "::", "224.0.0.1", "255.255.255.255", "ff02::1")]
    + [(3, address, 0.0) for address in (pack_address("192.0.2.1", 0), b"short", "192.0.2.1", [1, 2])]
    + [(3, THERE, age) for age in (-1e9, float("nan"), "0", None)]
    + [(peer, THERE, 0.0) for peer in (0, -1, 1.5, "3")],
    ids=str,
)
def test_a_view_with_an_absurd_entry_changes_nothing(peer, address, age):
    view = new_view()
    with pytest.raises(Dropped):
        view.merge(pack([b"", [4, peer], [THERE, address], [0.0, age]]), 2, THERE, 0.0)
    assert view.entries == []
