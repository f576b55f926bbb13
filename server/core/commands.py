"""Every way to change the game from outside, as in `core.apply(commands.stun, monster, seconds)`.

A command checks what it is asked against the game, and hands it to the part that owns what it changes. Where one
comes as a request, its arguments are the body's fields, and their bounds are checked.
"""

from collections.abc import Callable
from typing import Annotated, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from pydantic import Field

from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.api import Text
from rezhorde.protocol.wire.arrays import Flag
from rezhorde.protocol.wire.fields import Count, Real
from rezhorde.protocol.wire.plain import from_text
from rezhorde.protocol.wire.post import Told
from rezhorde.server.core import resuming, snapshot
from rezhorde.server.core.denials import Conflict, Invalid, NotFound, Unavailable
from rezhorde.server.core.events import RESTART, RunRecord, Source, Wound
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.messaging.streams import Heard
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.scripting.game import GameHandle
from rezhorde.server.core.state.memory import packed
from rezhorde.server.core.state.profiles import Profile

P = ParamSpec("P")
R = TypeVar("R")
Command = Callable[Concatenate[Parts, P], R]


class Unkept(NamedTuple):
    """What waits for a snapshot to be written."""

    heard: list[Heard]
    profiles: list[Profile]
    gone: list[str]
    """The owners of profiles who have left the room."""


def admit_player(parts: Parts, who: Identity, returning: bool = False) -> None:
    """Or rename one. A `returning` HUD has been running all along, so its count of taps did not start from 0."""
    parts.roster.admit(who, returning)


def take_in_profile(parts: Parts, profile: Profile) -> None:
    """Before its owner is admitted, or when an operator has replaced it."""
    parts.profiles.take_in(profile)


def unkept(parts: Parts) -> Unkept:
    """To be asked at the same moment as a snapshot is taken."""
    return Unkept(parts.streams.unkept(), parts.profiles.unstored(), parts.profiles.gone())


def note_kept(parts: Parts, kept: Unkept) -> None:
    """That snapshot has been written, and its profiles handed to the store."""
    parts.streams.note_kept(kept.heard)
    parts.profiles.note_stored(kept.profiles, kept.gone)


def answer_job(parts: Parts, reply: int, result: object = None, error: str | None = None) -> None:
    """The script gets it at the next tick."""
    if awaited := parts.memory.awaited.get(reply):
        try:
            awaited.result = packed(result, "a job's reply")
            awaited.error = error
        except ValueError as fault:
            awaited.error = str(fault)


def give_up_jobs(parts: Parts) -> None:
    """No job outlives its server."""
    for awaited in parts.memory.awaited.values():
        if awaited.result is None and awaited.error is None:
            awaited.error = "the server restarted before the job had finished"


def collect_told(parts: Parts, player: str) -> list[Told]:
    """For a player who has no HUD."""
    reader = parts.roster.find(player)
    told = [Told(**from_text(text)) for _, text in parts.post.told_after(reader, 0)]
    reader.postbox.note_done(reader.postbox.revision)
    return told


def empty_room(parts: Parts) -> None:
    """End every run, and have everyone part."""
    parts.roster.end_runs("the operator")
    for player in parts.world.players.values():
        parts.roster.part(player)


def dismiss(parts: Parts, player: Text) -> None:
    """End a player's run and forget them."""
    parts.roster.dismiss(parts.roster.find(player))


def vacate_seats(parts: Parts, count: int) -> None:
    """Forget absent players until so many seats are empty, so that none of them can take one back."""
    parts.roster.vacate(count)


def move_out(parts: Parts, player: str) -> None:
    """The player has gone to another room."""
    parts.roster.dismiss(parts.roster.find(player), "leaving")


def teleport(parts: Parts, player: Text, x: Real, y: Real) -> None:
    runner = parts.roster.find(player)
    if not runner.active:
        raise Conflict(f"player {player} is not in a run")
    runner.at = _free_place(parts.world.floor, x, y)


def end_runs(parts: Parts, cause: str) -> None:
    parts.roster.end_runs(cause)


def checkpoint(parts: Parts) -> None:
    """Record every run in progress as it stands."""
    parts.roster.checkpoint()


def amend_summary(parts: Parts, /, login: str, run: int, **fields: object) -> None:
    """Tell a player what only the shell knows of their run, if it is still their last."""
    player = parts.world.players.get(login)
    if player and player.summary and player.run.number == run:
        player.summary = player.summary.model_copy(update=fields)


def announce_rank(parts: Parts, player: str, epoch: int, run: int, rank: int, rank_today: int) -> None:
    """Tell a player where a stored run stands. Every result on show that it has beaten moves down a place."""
    for one in parts.world.players.values():
        summary = one.summary
        if summary and (one.identity.login, one.run.epoch, one.run.number) == (player, epoch, run):
            summary.rank = rank
            summary.rank_today = rank_today
        elif summary and summary.rank and summary.rank_today:
            summary.rank += summary.rank >= rank
            summary.rank_today += summary.rank_today >= rank_today


def admit_rezzer(parts: Parts, rezzer: str, pid: int) -> None:
    parts.leases.admit(rezzer, pid)


def dismiss_rezzer(parts: Parts, rezzer: str) -> None:
    parts.leases.dismiss(rezzer)


def drain(parts: Parts, rezzer: Text, on: bool = True) -> None:
    """Move a rezzer's monsters away and give it no more."""
    parts.leases.hold_off(rezzer, on)


def rez(parts: Parts, kind: Text, x: Real, y: Real) -> int:
    """Order a monster at an exact place. Gives its id."""
    names = parts.world.kinds.names
    if kind_key(kind) not in names:
        raise Invalid(f"no kind is called {kind!r}; this game has {', '.join(names)}")
    at = _free_place(parts.world.monsters_floor, x, y)
    if parts.director.free <= 0:
        raise Conflict(f"full: the cap of {parts.world.game.cap} is reached")
    if not parts.leases.healthy:
        raise Unavailable("no_rezzer: no rezzer is ready")
    return parts.director.order(names.index(kind_key(kind)), at)


def cancel_order(parts: Parts, monster: int) -> None:
    parts.director.cancel(monster)


def fill(parts: Parts) -> None:
    """Order monsters all over the map, up to the cap."""
    parts.director.fill()


def clear(parts: Parts) -> None:
    """Remove every monster and order."""
    parts.director.clear()


def hit(parts: Parts, monster: Count, damage: Annotated[float, Field(gt=0, le=1e9)]) -> list[Wound]:
    """Hit a monster, through the guard."""
    monsters, row = parts.world.monsters, _row(parts, monster)
    if monsters.flags[row] & Flag.SUSPENDED:
        raise Conflict(f"monster {monster} is suspended")
    return parts.damage.hit(row, damage, Source("operator", complex(monsters.at[row])))


def stun(parts: Parts, monster: Count, seconds: Annotated[float, Field(ge=0, le=1e6)]) -> None:
    parts.damage.stun(np.array([_row(parts, monster)]), seconds)


def suspend(parts: Parts, monster: Count, on: bool = True) -> None:
    """Take a monster out of the world. It keeps its slot."""
    parts.world.monsters.suspend(_row(parts, monster), on)


def pause(parts: Parts, on: bool = True) -> None:
    parts.world.paused = on


def note_rest(parts: Parts, seconds: float) -> None:
    """The room has had no ticks for this long."""
    parts.inbox.note_rest(seconds)
    parts.briefing.note_rest()


def note_sleep(parts: Parts, seconds: float) -> None:
    """The room has slept for this long, since nobody was in it."""
    parts.muster.note_sleep(seconds)


def restore(parts: Parts, data: bytes) -> bool:
    """Put a new core where a snapshot was taken. Gives whether the game has changed since, and the fight with it.

    If this is denied, the core is of no further use.
    """
    old_game = snapshot.restore(parts, data)
    if changed := old_game.digest != parts.world.outline.digest:
        resuming.fit_to_new_game(parts, old_game)
    return changed


def resume(parts: Parts, ended: tuple[RunRecord, ...] = ()) -> None:
    """Carry a restored game on in this core's epoch. `ended` holds the runs that ended after its snapshot."""
    resuming.resume(parts, ended)


def abandon(parts: Parts) -> None:
    """End a resumed game that is too old to go on. Its script and its players are told, and the map is cleared."""
    parts.roster.end_runs(RESTART)
    parts.reset.sweep()


def end_lost_runs(parts: Parts, checkpoints: list[RunRecord]) -> None:
    """Tell the script and the players of runs that a restart has lost, of which only a checkpoint is left."""
    resuming.end_lost_runs(parts, checkpoints)


def game_handle(parts: Parts) -> GameHandle:
    """The `game` that a script's handlers get."""
    return parts.dispatcher.game


def _row(parts: Parts, monster: int) -> int:
    row = parts.world.monsters.row_of(monster)
    if row is None:
        raise NotFound(f"there is no monster {monster}")
    return row


def _free_place(floor: Floor, x: float, y: float) -> complex:
    place = np.array([complex(x, y)])
    if not floor.covers(place)[0]:
        raise Invalid(f"({x:g}, {y:g}) is off the {floor.width_m:g} x {floor.height_m:g} m map")
    if not floor.free(place)[0]:
        raise Conflict(f"({x:g}, {y:g}) is obstructed by a wall or a prop")
    return complex(x, y)
