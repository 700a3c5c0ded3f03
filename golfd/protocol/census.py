"""Count the swarm, and order its peers, without anyone holding a list of them.

Each generation every peer draws a random ticket, and gossip keeps the lowest few. The more peers there
are, the lower the last one kept.
"""

import math
import struct
from collections.abc import Sequence

TICKET_BYTES = 4
TICKETS_KEPT = 16  # The count is exact below this, and within about a quarter above.
MAX_POPULATION = 1e8


def read_tickets(tickets: bytes) -> tuple[int, ...]:
    return struct.unpack(f"!{len(tickets) // TICKET_BYTES}I", tickets)


def lowest_tickets(ours: bytes, theirs: bytes) -> bytes:
    if ours == theirs:
        return ours
    kept = sorted(set(read_tickets(ours + theirs)))[:TICKETS_KEPT]
    return struct.pack(f"!{len(kept)}I", *kept)


def population(tickets: bytes) -> float:
    count = len(tickets) // TICKET_BYTES
    if count < TICKETS_KEPT:
        return count
    estimate = (count - 1) * 2**32 / (int.from_bytes(tickets[-TICKET_BYTES:]) + 1)
    return min(max(estimate, count), MAX_POPULATION)


def steady_count(counts: Sequence[float]) -> int:
    """For people to read: the last count if it is exact, else the mean of all to two digits."""
    if counts[-1] < TICKETS_KEPT:
        return round(counts[-1])
    estimates = [count for count in counts if count >= TICKETS_KEPT]
    geometric_mean = math.prod(estimates) ** (1 / len(estimates))
    return round(float(f"{geometric_mean:.2g}"))
