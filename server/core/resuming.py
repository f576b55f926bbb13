"""Carries a restored game on in a new epoch: after a restart, or under a game file that has changed."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import PROP_TARGET
from rezhorde.protocol.wire.messages import RunState
from rezhorde.server.core.events import RESTART, RunRecord
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.world import GameOutline


def resume(parts: Parts, ended: tuple[RunRecord, ...]) -> None:
    world = parts.world
    # Ids were handed out after the snapshot too, and none may be used twice.
    world.ids_skipped += limits.IDS_SKIPPED
    for record in ended:
        player = world.runners.get(record.run)
        if player and player.run.epoch == record.epoch:
            _end_as_recorded(parts, player, record)
    verdict = next((record.won for record in ended if record.won is not None), None)
    if verdict is not None and parts.memory.playing:
        _repeat_ending(parts, verdict)
    for player in parts.world.players.values():
        player.heard_s = world.now_s
        player.run.protected_until_s = max(player.run.protected_until_s, world.now_s + limits.RESUME_PROTECTION_S)
    # Rezzers join a new epoch with nothing, and are told of their monsters again.
    for rezzer in list(parts.leases.rezzers.values()):
        rezzer.heard_tick = world.tick
        rezzer.props_seen = 0
        # Those that had stopped or fallen silent would pile up over restarts. One that lives will join again.
        if rezzer not in parts.leases.healthy and not rezzer.held_off:
            parts.leases.dismiss(rezzer.login)
    world.monsters.confirmed[:] = False
    if roll_call := parts.briefing.roll_call:
        roll_call.epoch = world.epoch
    world.history.restart(world.moment())
    parts.post.resend_whole()
    _follow_script(parts)


def _follow_script(parts: Parts) -> None:
    """The game may have gained a script, or lost it."""
    if parts.world.hooks.scripted:
        parts.dispatcher.take_up_fight()
    else:
        parts.post.show_nothing()
        parts.memory.awaited.clear()
        if parts.memory.playing:
            parts.keeping.after_script_is_gone()
    parts.memory.had_script = parts.world.hooks.scripted


def _repeat_ending(parts: Parts, won: bool) -> None:
    """The script ended the game after the snapshot. It has had its `end`, and must not get another."""
    parts.roster.end_game(won, text=None)
    parts.reset.sweep()
    parts.keeping.after_end()


def end_lost_runs(parts: Parts, checkpoints: list[RunRecord]) -> None:
    for checkpoint in checkpoints:
        if parts.roster.recall_run(checkpoint):
            parts.memory.playing = True
            player = parts.world.players[checkpoint.who.login]
            _end_as_recorded(parts, player, checkpoint._replace(cause=RESTART, player=player.number))


def _end_as_recorded(parts: Parts, player: Player, record: RunRecord) -> None:
    """There is no returning to such a run, since the body is not as it was at the end."""
    parts.world.emit(record)
    parts.roster.close_run(player, record, RunState.WAITING)
    player.run.left_s = -np.inf


def fit_to_new_game(parts: Parts, old: GameOutline) -> None:
    """Keep what still makes sense. Orders and projectiles go."""
    world = parts.world
    world.set_clock()
    for monster in list(parts.director.pending):
        parts.director.cancel(monster)
    parts.projectiles.clear()
    _fit_props(parts, old)
    parts.pickups.refit(old.pickups)
    _fit_monsters(parts, old)
    parts.keeping.after_new_rules(old)
    for player in world.players.values():
        if not player.active:
            player.at = parts.roster.waiting_place()
        elif not world.props.bare_floor.free(np.array([player.at]))[0]:
            player.at = parts.roster.entrance()
    parts.moving.make_room(list(world.props))
    world.monsters.sweep()
    parts.ramp.tick()


def _fit_props(parts: Parts, old: GameOutline) -> None:
    memory, new_ids = parts.memory, parts.props.refit(old.props)
    memory.props = {new_ids[prop]: data for prop, data in memory.props.items() if prop in new_ids}
    memory.keep()
    for player in parts.world.players.values():
        run = player.run
        run.touching = [new_ids[prop] for prop in run.touching if prop in new_ids]
        run.ready_s = {action: end_s for action, end_s in run.ready_s.items() if action in parts.world.game.actions}


def _fit_monsters(parts: Parts, old: GameOutline) -> None:
    world, monsters = parts.world, parts.world.monsters
    names, floor = world.kinds.names, world.props.bare_floor
    new_number = np.array([names.index(name) if name in names else -1 for name in old.kinds])[monsters.kind]
    old_health = np.array(list(old.kinds.values()))[monsters.kind]
    monsters.glide(ticks_left=1)
    # A prop may have another slot now, so whoever hunted one chooses afresh.
    monsters.target[(monsters.target >= PROP_TARGET) & (monsters.master == 0)] = 0
    monsters.kind = np.maximum(new_number, 0)
    monsters.hp *= world.kinds.health[monsters.kind] / old_health
    monsters.full_hp *= world.kinds.health[monsters.kind] / old_health
    floats = world.kinds.crosses_walls[monsters.kind] & world.floor.covers(monsters.at)
    fits = (new_number >= 0) & (floats | floor.free(monsters.at))
    parts.director.remove(~fits | (fits.cumsum() > world.game.cap))
    monsters.home = np.where(floor.free(monsters.home), monsters.home, monsters.at)
    monsters.sweep()
