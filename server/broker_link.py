"""The server's connection to the broker, and its claim on the arena."""

import asyncio
import contextlib
import logging
import secrets
import ssl
import time
from collections.abc import AsyncIterator, Callable

from rezhorde.protocol.beat import next_beat
from rezhorde.protocol.errors import Malformed, Refused, RezhordeError
from rezhorde.protocol.mqtt.batching_link import BatchingLink
from rezhorde.protocol.mqtt.link import Endpoint
from rezhorde.protocol.wire.codec import Decoder, encode
from rezhorde.protocol.wire.internal import Claim
from rezhorde.protocol.wire.topics import Role, Topics, permissions
from rezhorde.server.accounts.keyring import Keyring
from rezhorde.server.settings import Settings

log = logging.getLogger("rezhorde.server")

_CLAIM_EVERY_S = 0.2
_LISTEN_S = 0.5
_ECHO_S = 1.0
_PROBE_S = 4.0
_UNHEARD_CLAIMS = 15
# Later than any real claim's start.
_NOT_YET = float(1 << 40)
_decode_claim = Decoder[Claim](Claim)


class BrokerLink:
    def __init__(self, settings: Settings, keys: Keyring) -> None:
        self._settings = settings
        self._keys = keys
        self._topics = Topics(settings.arena)
        self.tls: ssl.SSLContext | None = None
        if settings.broker.tls:
            try:
                self.tls = ssl.create_default_context(cafile=settings.broker_ca)
            except OSError as error:
                raise RezhordeError(f"{settings.broker_ca} holds no usable certificate: {error}") from error
        filters = permissions(self._topics, Role.SERVER, keys.server).read
        self.link = BatchingLink(self._endpoint(keys.server), filters, self._receive)
        self._claim = Claim(server=secrets.token_hex(8), since=_NOT_YET)
        self._own_claim = encode(self._claim)
        self._echo_s = -_ECHO_S
        self._rival = False
        self.may_speak: Callable[[], bool] = lambda: True
        """False while a node cannot be sure that its rooms are still its own."""
        self.live_s = 0.0
        """A clock that stands still while no message could have arrived."""

    @property
    def live(self) -> bool:
        """Whether messages are getting through. A frozen broker keeps the socket open, but echoes no claim."""
        return self.link.up.is_set() and time.monotonic() - self._echo_s < _ECHO_S and self.may_speak()

    async def run(self, on_message: Callable[[str, bytes], None]) -> None:
        self._on_message = on_message
        # Listening under a second login leaves a server with a copy of this data folder undisturbed.
        async with self._visiting(self._keys.observer, (self._topics.claim,)) as observer:
            await self._await_broker(observer)
            await asyncio.sleep(_LISTEN_S)
        self._refuse_rival()
        self._claim.since = time.time()
        self._own_claim = encode(self._claim)
        task = asyncio.create_task(self.link.run())
        unheard = 0
        try:
            while True:
                await self._await_broker(self.link)
                self.link.publish(self._topics.claim, self._own_claim)
                await next_beat(_CLAIM_EVERY_S)
                self._refuse_rival()
                self.live_s += _CLAIM_EVERY_S if self.live else 0.0
                unheard = 0 if self.live else unheard + 1
                if unheard == _UNHEARD_CLAIMS:
                    log.warning(
                        "the broker passes no messages, so game time stands still. It is frozen, or its rules do not "
                        "cover the arena %r: --arena must match the name given to `rezhorde broker-files`",
                        self._settings.arena,
                    )
        finally:
            task.cancel()

    async def probe(self, login: str) -> None:
        """Wait until the broker accepts a login, so that none is handed out before it works."""
        async with self._visiting(login, ()) as visitor:
            try:
                await asyncio.wait_for(visitor.up.wait(), _PROBE_S)
            except TimeoutError:
                why = f"the broker takes no new login ({visitor.problem or 'no answer'})"
                raise Refused(503, f"{why}; if its files come from `rezhorde broker-files`, write them anew") from None

    @contextlib.asynccontextmanager
    async def _visiting(self, login: str, filters: tuple[str, ...]) -> AsyncIterator[BatchingLink]:
        link = BatchingLink(self._endpoint(login), filters, self._receive)
        task = asyncio.create_task(link.run())
        try:
            yield link
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _await_broker(self, link: BatchingLink) -> None:
        patience_s = 3.0
        while not link.up.is_set():
            try:
                await asyncio.wait_for(link.up.wait(), patience_s)
            except TimeoutError:
                to = self._settings.broker
                log.warning("waiting for the broker at %s:%d: %s", to.host, to.port, link.problem or "no answer")
                patience_s = 60.0

    def _endpoint(self, login: str) -> Endpoint:
        return Endpoint(
            self._settings.broker.host, self._settings.broker.port, login, self._keys.password(login), self.tls
        )

    def _receive(self, topic: str, payload: bytes) -> None:
        if topic != self._topics.claim:
            self._on_message(topic, payload)
        elif payload == self._own_claim:
            self._echo_s = time.monotonic()
        else:
            with contextlib.suppress(Malformed):
                self._rival |= _decode_claim(payload).since < self._claim.since

    def _refuse_rival(self) -> None:
        if self._rival:
            raise RezhordeError(
                f"another server is running the arena {self._settings.arena!r} on this broker. "
                "Stop it, or choose another --arena."
            )
