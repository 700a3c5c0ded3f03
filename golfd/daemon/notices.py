"""Log lines that a flood of datagrams cannot multiply."""

import logging
import time

log = logging.getLogger("golfd")

QUIET_SECONDS = 600

_warned_at: dict[str, float] = {}


def warn(subject: str, message: str) -> None:
    """At most one line on each subject in `QUIET_SECONDS`. The metrics count the rest."""
    now = time.monotonic()
    if subject not in _warned_at or now - _warned_at[subject] > QUIET_SECONDS:
        _warned_at[subject] = now
        log.warning("%s", message)
