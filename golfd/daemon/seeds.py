"""Turn `--join` names into addresses, again and again, without ever making the peer wait."""

import socket
import threading
import time
from collections.abc import Sequence

from golfd.daemon.endpoints import Endpoint, resolve
from golfd.daemon.notices import warn
from golfd.protocol.address import Address

REFRESH_SECONDS = 60.0


class Seeds:
    def __init__(self, endpoints: Sequence[Endpoint]) -> None:
        self._found: dict[Endpoint, list[Address]] = {}
        self._lookups: dict[Endpoint, threading.Thread | None] = {}
        self._refresh_at = 0.0
        for endpoint in endpoints:
            try:
                self._found[endpoint] = resolve(endpoint, socket.AI_NUMERICHOST)
            except OSError:
                self._found[endpoint], self._lookups[endpoint] = [], None
        self.refresh(urgent=True)

    @property
    def addresses(self) -> list[Address]:
        return [address for found in self._found.values() for address in found]

    def refresh(self, urgent: bool) -> None:
        if not urgent and time.monotonic() < self._refresh_at:
            return
        self._refresh_at = time.monotonic() + REFRESH_SECONDS
        for endpoint, lookup in self._lookups.items():
            if lookup is None or not lookup.is_alive():
                # A daemon thread, not the loop's pool: a hung resolver must not hold up the exit either.
                self._lookups[endpoint] = lookup = threading.Thread(
                    target=self._look_up, args=[endpoint], daemon=True
                )
                lookup.start()

    def _look_up(self, endpoint: Endpoint) -> None:
        try:
            self._found[endpoint] = resolve(endpoint)
        except OSError as error:
            warn(
                f"resolve {endpoint}", f"cannot resolve {endpoint.host} ({error.strerror}); will keep trying"
            )
