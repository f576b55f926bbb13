"""The whole game as msgpack, in which every section, field and column has a name.

Each part's section holds its attributes that are marked `Saved`. Players and monsters are many, and go by columns.
What a snapshot lacks keeps its default, so state can simply be added.
To rename any, or to change its meaning, needs a new format number in storage/snapshots.py.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from operator import attrgetter
from typing import Any

import msgpack
import numpy as np
from pydantic import TypeAdapter

from rezhorde.server.core.denials import Invalid
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.state.monsters import Monsters
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.saving import plain, saved_attributes
from rezhorde.server.core.state.world import GameOutline

_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)


def take(parts: Parts) -> bytes:
    world = parts.world
    sections: dict[str, Any] = {"game": world.outline}
    for section, part in vars(parts).items():
        if saved := saved_attributes(type(part)):
            sections[section] = {attribute.lstrip("_"): getattr(part, attribute) for attribute in saved}
    sections["players"] = {name: list(map(attrgetter(name), world.players.values())) for name in _PLAYER_COLUMNS}
    sections["monsters"] = {name: getattr(world.monsters, name).data for name in Monsters.DEFAULTS}
    return bytes(msgpack.packb(sections, default=plain, strict_types=True))


def restore(parts: Parts, data: bytes) -> GameOutline:
    """Put a new core's parts back as they were, but for what belongs to connections. Gives the game that it was."""
    world = parts.world
    try:
        sections = msgpack.unpackb(data, strict_map_key=False)
        for section, part in vars(parts).items():
            _restore_part(part, sections.get(section, {}))
        world.players.update((player.identity.login, player) for player in _players(sections["players"]))
        _restore_monsters(world.monsters, sections["monsters"])
        parts.memory.roll_back()
        outline: GameOutline = _adapter(GameOutline).validate_python(sections["game"])
        # Another game's slots mean other props, and are refitted instead.
        if outline.digest == world.outline.digest:
            world.props.index()
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise Invalid("it is damaged") from error
    parts.roster.index()
    parts.leases.list_healthy()
    world.history.restart(world.moment())
    return outline


def _restore_part(part: object, section: dict[str, Any]) -> None:
    for attribute, adapter in saved_attributes(type(part)).items():
        if (name := attribute.lstrip("_")) in section:
            setattr(part, attribute, adapter.validate_python(section[name]))


def _restore_monsters(monsters: Monsters, section: dict[str, bytes]) -> None:
    known = section.keys() & Monsters.DEFAULTS
    monsters.add(**{name: np.frombuffer(section[name], getattr(monsters, name).dtype) for name in known})


def _columns_of(kind: Any) -> Iterator[str]:
    """Such as `number` and `run.hp`. A field that is not given to the constructor belongs to a connection."""
    for field in fields(kind):
        if is_dataclass(field.type):
            yield from (f"{field.name}.{inner}" for inner in _columns_of(field.type))
        elif field.init:
            yield field.name


_PLAYER_COLUMNS = list(_columns_of(Player))


def _players(section: dict[str, list[Any]]) -> Iterator[Player]:
    for row in zip(*section.values(), strict=True):
        player: dict[str, Any] = {}
        for column, value in zip(section, row, strict=True):
            *owners, name = column.split(".")
            owner = player
            for step in owners:
                owner = owner.setdefault(step, {})
            owner[name] = value
        yield _adapter(Player).validate_python(player)
