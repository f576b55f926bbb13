"""Ports and addresses on this machine."""

import contextlib
import errno
import ipaddress
import socket

import psutil

from rezhorde.protocol.errors import RezhordeError


def require_free_port(host: str, port: int, flag: str) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise RezhordeError(
                f"port {port} is in use. Stop what is using it, or choose another with {flag}."
            ) from error
        raise RezhordeError(f"cannot listen on {host}:{port}: {error.strerror}. Check --host and {flag}.") from error


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def lan_urls(host: str, port: int) -> list[str]:
    """Where others reach a server that listens on every IPv4 address, the likeliest for a home network first."""
    if host != "0.0.0.0":
        return []
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (
            name.startswith(("docker", "br-", "veth", "virbr", "tun", "utun")),
            not a.address.startswith("192.168."),
            a.address,
        )
        for name, addresses in psutil.net_if_addrs().items()
        for a in addresses
        if name in up and a.family == socket.AF_INET and not ipaddress.ip_address(a.address).is_loopback
    ]
    return [f"http://{address}:{port}" for *_, address in sorted(found)]
