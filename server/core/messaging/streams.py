"""Takes in what HUDs send to the script: each message once, and in order."""

from collections import deque
from typing import NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.wire.post import Send, Sent
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World


class Heard(NamedTuple):
    login: str
    stream: int
    messages: int


class Streams:
    _heard: Saved[dict[str, dict[int, int]]]
    """How many messages, by login and stream, the latest last. It outlives a player who drops out and is forgotten."""

    def __init__(self, world: World, post: PostOffice) -> None:
        self._world = world
        self._post = post
        self._heard = {}
        self.arrived: deque[tuple[Player, Sent]] = deque()
        """Heard, and about to be handed to the script."""

    def read(self, player: Player, send: Send, now_s: float) -> None:
        login = player.identity.login
        streams = self._heard[login] = self._heard.pop(login, {})
        # Where a snapshot was lost, the HUD no longer has what that held.
        heard = max(streams.pop(send.stream, 0), send.kept)
        for number, message in enumerate(send.messages, send.first):
            if number == heard + 1 and player.delivery.allowance.take(now_s):
                heard = number
                self.arrived.append((player, message))
        streams[send.stream] = heard
        if len(streams) > limits.STREAMS_KEPT:
            oldest = next(iter(streams))
            del streams[oldest]
            player.delivery.kept.pop(oldest, None)
        if len(self._heard) > limits.STORED_PLAYER_LOGINS:
            del self._heard[next(iter(self._heard))]
        self._post.in_use = True
        player.delivery.due_tick = 0

    def hand_over_next(self) -> None:
        player, message = self.arrived.popleft()
        refusal = self._world.hooks.on_message(player, message.type, message.data)
        self._world.counts["messages.refused" if refusal else "messages.handled"] += 1
        if refusal:
            self._post.tell(player, type=message.type, refusal=refusal)

    def receipt(self, player: Player) -> dict[str, int] | None:
        """The fields of a `Receipt`."""
        streams = self._heard.get(player.identity.login)
        if not streams:
            return None
        stream = next(reversed(streams))
        return {"stream": stream, "heard": streams[stream], "kept": player.delivery.kept.get(stream, 0)}

    def unkept(self) -> list[Heard]:
        return [
            Heard(login, stream, heard)
            for login, player in (self._world.players.items() if self._heard else ())
            for stream, heard in self._heard.get(login, {}).items()
            if heard > player.delivery.kept.get(stream, 0)
        ]

    def note_kept(self, kept: list[Heard]) -> None:
        for login, stream, messages in kept:
            player = self._world.players.get(login)
            if player and stream in self._heard.get(login, ()):
                player.delivery.kept[stream] = messages
                player.delivery.due_tick = 0
