"""How one server is set up."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path

from rezhorde.protocol.wire.api import BrokerAddress
from rezhorde.server.package import Package

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


@dataclass(frozen=True)
class Settings:
    package: Package
    offers: tuple[Package, ...]
    """The other games that a private room may play."""
    rooms: int
    host: str
    port: int
    arena: str
    data: Path
    grants: Path
    broker: BrokerAddress
    broker_ca: Path | None
    broker_exposed: bool
    """Whether the broker listens wherever the server does, so that clients can skip the relay."""
    ws_port: int | None
    """Where on this host the broker takes WebSockets itself."""
    pages: Path
    admin_token: str = field(repr=False)
    rezzer_token: str = field(repr=False)
    join_code: str | None = field(repr=False)
    tickets_only: bool
    joins_per_address: int
    public_url: str | None
    lan_url: str | None
    """This server on the local network, if it listens there."""
    public_mqtt: BrokerAddress | None
    public_ws_url: str | None
    trusted_proxies: tuple[Network, ...]
    allowed_origins: tuple[str, ...]
    public_metrics: bool
    replay_bytes: int
    """The most that recordings may take up; 0 for none to be made."""
    seed: int | None
    database: str | None = field(default=None, repr=False)
    """PostgreSQL's URL, for a node."""
    node_url: str | None = None
