"""Why a datagram was not used."""

from enum import StrEnum


class Reason(StrEnum):
    SIZE = "size"
    VERSION = "version"
    SEAL = "seal"
    MALFORMED = "malformed"
    MISADDRESSED = "misaddressed"
    REPLAYED = "replayed"
    STALE = "stale"
    INCOMPLETE = "incomplete"


class Dropped(Exception):
    def __init__(self, reason: Reason = Reason.MALFORMED) -> None:
        self.reason = reason
