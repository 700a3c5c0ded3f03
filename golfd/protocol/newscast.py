"""Newscast: a small, fresh, random sample of the swarm, kept by swapping it with other peers."""

import random
from collections.abc import Iterable
from operator import itemgetter

import msgpack

from golfd.protocol.address import Address, is_loopback, is_plainly_remote, is_usable
from golfd.protocol.drops import Dropped
from golfd.protocol.wire import unpack

VIEW_SIZE = 20
EXPIRY_CYCLES = 30
# Time in transit is invisible to relative ages. Without a toll for each hop, an entry that is always
# passed straight on would never grow old.
HOP_CYCLES = 0.25
# Past addresses, sampled over about this many cycles, through which a parted swarm finds itself again.
MEMORY_SIZE = 32
MEMORY_CYCLES = 100_000

Entry = tuple[int, Address, float]
"""A peer's id, its address, and the time on our clock at which it was last known to be up."""

_seen_at = itemgetter(2)
_pack = msgpack.Packer(use_single_float=True).pack


class View:
    def __init__(self, own_id: int, period: float, rng: random.Random, advertise: Address = b"") -> None:
        self.entries: list[Entry] = []
        """Freshest first."""
        self.memory: list[Address] = []
        self._own_id, self._period, self._rng, self._advertise = own_id, period, rng, advertise
        self._samples = 0

    def encode(self, now: float) -> bytes:
        """Ages in place of times, because no two clocks agree."""
        peers, addresses, times = zip(*self.entries, strict=True) if self.entries else ((), (), ())
        return _pack((self._advertise, peers, addresses, [now - seen_at for seen_at in times]))

    def merge(self, body: bytes, sender: int, source: Address, now: float) -> None:
        """Keep the freshest entries of both views. The sender is where it was seen, unless it says."""
        advertised, peers, addresses, ages = unpack(body, bytes, list, list, list)
        if not (len(peers) == len(addresses) == len(ages) <= VIEW_SIZE and is_usable(advertised or source)):
            raise Dropped
        sent_at = now - HOP_CYCLES * self._period
        try:
            # The sum catches NaN, which `min` may skip.
            if peers and not (
                type(sum(peers)) is int and min(peers) > 0 and min(ages) >= 0 and sum(ages) >= 0
            ):
                raise Dropped
            if not all(map(is_plainly_remote, addresses)):
                addresses = _as_we_reach(addresses, source)
        except TypeError:
            raise Dropped from None
        theirs = zip(peers, addresses, [sent_at - age for age in ages], strict=True)
        self._keep([(sender, advertised or source, now), *self.entries, *theirs], now)

    def age(self, now: float) -> None:
        """Once a cycle: forget the expired, and let one entry compete for a place in the memory."""
        self._expire(now)
        if self.entries and (address := self._rng.choice(self.entries)[1]) not in self.memory:
            self._samples = min(self._samples + 1, MEMORY_CYCLES)
            if len(self.memory) < MEMORY_SIZE:
                self.memory.append(address)
            elif (slot := self._rng.randrange(MEMORY_SIZE + self._samples)) < MEMORY_SIZE:
                self.memory[slot] = address

    def _keep(self, entries: Iterable[Entry], now: float) -> None:
        freshest: dict[int, Entry] = {}
        for entry in sorted(entries, key=_seen_at, reverse=True):
            if entry[0] not in freshest:
                freshest[entry[0]] = entry
        freshest.pop(self._own_id, None)
        self.entries = list(freshest.values())[:VIEW_SIZE]
        self._expire(now)

    def _expire(self, now: float) -> None:
        while self.entries and self.entries[-1][2] < now - EXPIRY_CYCLES * self._period:
            self.entries.pop()


def _as_we_reach(addresses: list[Address], source: Address) -> list[Address]:
    """A remote sender's loopback is not ours: the peers that it knows there share its host."""
    if not all(map(is_usable, addresses)):
        raise Dropped
    if is_loopback(source):
        return addresses
    return [source[:-2] + address[-2:] if is_loopback(address) else address for address in addresses]
