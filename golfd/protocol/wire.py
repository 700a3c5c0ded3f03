"""The header of every datagram, and the msgpack that follows it. See docs/protocol.md."""

import struct
from enum import IntEnum
from typing import Any, NamedTuple

import msgpack

from golfd.protocol.drops import Dropped

# IPv6's smallest MTU, 1,280, less its own header and UDP's: no path fragments this.
MAX_DATAGRAM = 1232
ANYONE = 0
WORK_MODULUS = 2**64

# topic, holds model, sender, recipient, serial, work, ticket, message length, piece number
HEADER = struct.Struct("!B?QQIQIIH")

pack = msgpack.Packer().pack


class Topic(IntEnum):
    """Numbers are only ever added."""

    VIEW = 1
    VIEW_REPLY = 2
    SUMMARY = 3
    SUMMARY_REPLY = 4
    MODEL = 5


class Generation(NamedTuple):
    """A round of summary building, named by the model that opened it."""

    work: int
    """The populations of all its ancestors, summed: of two parted groups, the larger pulls ahead."""
    ticket: int
    """Of the peer that made the model. It settles ties."""

    def follows(self, other: "Generation") -> bool:
        if self.work == other.work:
            return self.ticket < other.ticket
        # Work wraps around, so no value is too high to be overtaken.
        return other.work == 0 or (self.work != 0 and (self.work - other.work) % WORK_MODULUS < 2**63)

    def child(self, population: float, ticket: int) -> "Generation":
        return Generation((self.work + round(population)) % WORK_MODULUS or 1, ticket)


FIRST_GENERATION = Generation(0, 0)


def unpack(body: bytes, *types: type) -> list[Any]:
    """A msgpack array whose items have exactly these types."""
    try:
        items = msgpack.unpackb(body)
    except (ValueError, TypeError, msgpack.UnpackException):
        raise Dropped from None
    if type(items) is not list or tuple(map(type, items)) != types:
        raise Dropped
    return items
