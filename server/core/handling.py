"""What players do with their hands and feet: presses of use and of actions, and stepping into props."""

from collections.abc import Iterator

from rezhorde.protocol import limits
from rezhorde.protocol.space.props import Trait
from rezhorde.protocol.space.walls import BODY_RADIUS_M, TOUCH_M, Boxes
from rezhorde.protocol.wire.arrays import indexes_of
from rezhorde.server.core.events import ActionPressed, PropTouched, PropUsed
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.world import World

_USE = 0


def take_presses(world: World) -> Iterator[tuple[Player, int]]:
    """A few of each player's, since each may cost a handler and a change of the floor."""
    for player in [player for player in world.players.values() if player.controls.pressed]:
        pressed = player.controls.pressed
        player.controls.pressed = pressed[limits.PRESSES_PER_TICK :]
        yield from ((player, button) for button in pressed[: limits.PRESSES_PER_TICK])


def press(world: World, player: Player, button: int) -> None:
    if not player.active or player.run.down:
        return
    if button == _USE:
        if prop := world.props.usable_from(player.at):
            world.emit(PropUsed(prop, player.number))
    elif button <= len(world.game.actions):
        name, action = list(world.game.actions.items())[button - 1]
        if world.reached(player.run.ready_s.get(name, 0.0)):
            player.run.ready_s[name] = world.now_s + action.cooldown_s
            world.emit(ActionPressed(name, player.number))


def cooldowns(world: World, player: Player) -> dict[str, float]:
    """The seconds left for each action that is not ready."""
    ready_s = player.run.ready_s if player.active else {}
    return {name: round(end_s - world.now_s, 6) for name, end_s in ready_s.items() if not world.reached(end_s)}


def note_touches(world: World) -> None:
    """A body touches a prop that it overlaps or leans on. Each is told once, until they have parted."""
    if not world.runners:
        return
    slots = world.props.having(Trait.THERE)
    touched = Boxes(world.props.edges[slots], BODY_RADIUS_M + TOUCH_M).each_contains(world.avatar_places())
    for player, row in zip(world.runners.values(), touched, strict=True):
        props = [world.props.slots[slot] for slot in slots[indexes_of(row)].tolist()]
        for prop in props:
            if prop.id not in player.run.touching:
                world.emit(PropTouched(prop, player.number))
        player.run.touching = [prop.id for prop in props]
