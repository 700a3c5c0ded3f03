"""Newscast: a small, fresh, random sample of the swarm, kept by swapping it with other peers."""

import random
from collections.abc import Iterable
from operator import itemgetter

from golfd.protocol.address import Address, is_loopback, is_usable
from golfd.protocol.drops import Dropped
from golfd.protocol.wire import pack, unpack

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


class View:
    def __init__(self, own_id: int, period: float, rng: random.Random, advertise: Address = b"") -> None:
        self.entries: list[Entry] = []
        """Freshest first."""
        self.memory: list[Address] = []
        self._own_id, self._period, self._rng, self._advertise = own_id, period, rng, advertise
        self._samples = 0

    def encode(self, now: float) -> bytes:
        """Ages in place of times, because no two clocks agree."""
        entries = [(peer, address, int((now - seen_at) * 1000)) for peer, address, seen_at in self.entries]
        return pack((self._advertise, entries))

    def merge(self, body: bytes, sender: int, source: Address, now: float) -> None:
        """Keep the freshest entries of both views. The sender is where it was seen, unless it says."""
        advertised, entries = unpack(body, bytes, list)
        if len(entries) > VIEW_SIZE or not is_usable(advertised or source):
            raise Dropped
        sent_at = now - HOP_CYCLES * self._period
        try:
            theirs = [
                (peer, address, sent_at - age / 1000)
                for peer, address, age in entries
                if type(peer) is int and peer > 0 and age >= 0 and is_usable(address)
            ]
        except (TypeError, ValueError):
            raise Dropped from None
        if not is_loopback(source):
            # The sender's loopback is not ours: those peers share the sender's host.
            theirs = [(p, source[:-2] + a[-2:] if is_loopback(a) else a, at) for p, a, at in theirs]
        self._keep([(sender, advertised or source, now), *self.entries, *theirs], now)

    def age(self, now: float) -> None:
        """Once a cycle: forget the expired, and let one entry compete for a place in the memory."""
        while self.entries and self.entries[-1][2] < now - EXPIRY_CYCLES * self._period:
            self.entries.pop()
        if self.entries and (address := self._rng.choice(self.entries)[1]) not in self.memory:
            self._samples = min(self._samples + 1, MEMORY_CYCLES)
            if len(self.memory) < MEMORY_SIZE:
                self.memory.append(address)
            elif (slot := self._rng.randrange(MEMORY_SIZE + self._samples)) < MEMORY_SIZE:
                self.memory[slot] = address

    def _keep(self, entries: Iterable[Entry], now: float) -> None:
        oldest = now - EXPIRY_CYCLES * self._period
        known = {self._own_id}
        kept: list[Entry] = []
        for entry in sorted(entries, key=_seen_at, reverse=True):
            if entry[0] not in known:
                if len(kept) == VIEW_SIZE or entry[2] < oldest:
                    break
                known.add(entry[0])
                kept.append(entry)
        self.entries = kept
