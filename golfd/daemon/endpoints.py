"""`HOST:PORT` as people write it, and sockets bound to it."""

import socket
from typing import NamedTuple
from urllib.parse import urlsplit

from golfd.errors import InputError
from golfd.protocol.address import Address, format_endpoint, is_usable, pack_address

GOSSIP_PORT = 7946
HTTP_PORT = 8946


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return format_endpoint(self.host, self.port)


def parse_endpoint(text: str, default_port: int, flag: str) -> Endpoint:
    try:
        parts = urlsplit(f"//{text.strip()}")
        if parts.hostname and parts.netloc == text.strip() and parts.username is None:
            parts.hostname.encode("idna")
            return Endpoint(parts.hostname, default_port if parts.port is None else parts.port)
    except ValueError:
        pass
    raise InputError(
        f"{flag} {text!r} is not HOST:PORT, such as 192.0.2.1:{default_port} or [::1]:{default_port}"
    )


def resolve(endpoint: Endpoint, flags: int = 0) -> list[Address]:
    """Every address that a datagram could go to. It blocks, and raises `OSError`."""
    records = socket.getaddrinfo(*endpoint, type=socket.SOCK_DGRAM, flags=flags)
    return sorted(filter(is_usable, {pack_address(str(record[4][0]), endpoint.port) for record in records}))


def bind(endpoint: Endpoint, kind: socket.SocketKind, flag: str) -> socket.socket:
    """`[::]` takes IPv4 as well. A name with both kinds of address is bound on IPv4."""
    sock = None
    try:
        family, *_, address = min(socket.getaddrinfo(*endpoint, type=kind))
        sock = socket.socket(family, kind)
        if family == socket.AF_INET6:
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        if kind == socket.SOCK_STREAM:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(address)
        if kind == socket.SOCK_STREAM:
            sock.listen()
    except OSError as error:
        if sock is not None:
            sock.close()
        raise InputError(f"cannot listen on {endpoint}: {error.strerror}; choose another {flag}") from None
    return sock


def bound_to(sock: socket.socket) -> Endpoint:
    return Endpoint(*sock.getsockname()[:2])
