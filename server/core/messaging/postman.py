"""Sends each HUD the news in its postbox: once, and again from where it stands if it does not acknowledge."""

from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.wire.plain import from_text
from rezhorde.protocol.wire.post import Got, Send
from rezhorde.server.core.messaging.streams import Streams
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.postbox import Postbox
from rezhorde.server.core.state.world import World


class Postman:
    def __init__(self, world: World, post: PostOffice, streams: Streams) -> None:
        self._world = world
        self._post = post
        self._streams = streams
        self._repeat_ticks = round(limits.POST_REPEAT_S * world.game.tick_hz)

    def acknowledge(self, player: Player, got: Got | Send) -> None:
        box, delivery = player.postbox, player.delivery
        if got.series != box.series:
            return
        held = min(got.revision, box.revision)
        if held < delivery.acknowledged:
            # Another HUD has the login now, as after a page's reload.
            delivery.sent = held
        elif held > delivery.acknowledged:
            delivery.sent = max(delivery.sent, held)
            delivery.repeat_tick = self._world.tick + self._repeat_ticks
        delivery.acknowledged = held
        box.answered = True
        box.note_done(held)
        delivery.due_tick = min(delivery.due_tick, self._next_tick(player))

    def post_for(self, player: Player) -> dict[str, Any]:
        """The fields of a `Post`."""
        box, delivery, tick = player.postbox, player.delivery, self._world.tick
        if not box.answered:
            self._give_up_if_deaf(player)
        elif tick >= delivery.repeat_tick:
            delivery.sent = delivery.acknowledged
        if delivery.sent == delivery.acknowledged:
            delivery.repeat_tick = tick + self._repeat_ticks
        post: dict[str, Any] = {"series": box.series, "since": delivery.sent, "revision": box.revision}
        if delivery.sent < box.revision:
            post |= self._shown(box, delivery.sent) | _page(self._post.told_after(player, delivery.sent))
            if box.missed:
                post["missed"] = box.missed
        if receipt := self._streams.receipt(player):
            post["receipt"] = receipt
        delivery.sent = post["revision"]
        delivery.posted_tick = tick
        delivery.due_tick = self._next_tick(player)
        return post

    def _next_tick(self, player: Player) -> int:
        delivery = player.delivery
        if delivery.sent < player.postbox.revision:
            return 0
        if player.postbox.answered and delivery.acknowledged < delivery.sent:
            return delivery.repeat_tick
        beat_s = limits.POST_BEAT_S if self._post.in_use else limits.POST_IDLE_BEAT_S
        return delivery.posted_tick + beat_s * self._world.game.tick_hz

    def _give_up_if_deaf(self, player: Player) -> None:
        """Nothing is held for a HUD that knows no post. Time in which it got no views does not count."""
        delivery, tick_hz = player.delivery, self._world.game.tick_hz
        delivery.unanswered_ticks += min(self._world.tick - delivery.posted_tick, tick_hz)
        if delivery.unanswered_ticks > limits.POST_UNANSWERED_S * tick_hz:
            player.postbox.note_done(delivery.sent)

    def _shown(self, box: Postbox, since: int) -> dict[str, Any]:
        shared = self._post.shown
        whole = since == 0 or since < shared.cleared or since < box.shown.cleared
        since = 0 if whole else since
        fields = {"whole": whole, "shown": shared.after(since), "shown_to_me": box.shown.after(since)}
        return {name: value for name, value in fields.items() if value}


def _page(told: list[tuple[int, bytes]]) -> dict[str, Any]:
    """If some must wait for the next view, the revision is that of the last one that fits."""
    messages: list[dict[str, Any]] = []
    size = 0
    for _, text in told:
        size += len(text)
        if messages and size > limits.TOLD_VIEW_BYTES:
            return {"messages": messages, "revision": messages[-1]["id"]}
        messages.append(from_text(text))
    return {"messages": messages} if messages else {}
