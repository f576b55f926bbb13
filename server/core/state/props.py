"""The server's props: what play has made of each, and the news of that for HUDs and rezzers."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.maps import MapProp
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.cells import NOWHERE
from rezhorde.protocol.space.props import SKIN_M, Props, Side, Trait, is_broken, new_prop
from rezhorde.protocol.space.stride import Stride
from rezhorde.protocol.space.terrain import Terrain
from rezhorde.protocol.space.walls import Boxes
from rezhorde.protocol.wire.arrays import Points
from rezhorde.protocol.wire.messages import PropNews, PropState
from rezhorde.server.core.state.saving import Saved


@dataclass(frozen=True, slots=True)
class Change:
    """A slot as play has left it. A reload keeps only what the marks say that a script has set."""

    prop: PropState | None
    revision: int = 0
    opened: bool = False
    reworded: bool = False
    moved: bool = False


class LiveProps(Props):
    revision: Saved[int]
    changes: Saved[dict[int, Change]]
    """By slot, the oldest first. Slots are used again, so a removal needs no record that could pile up."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.changes = {}
        self._strides: dict[Side, Stride] = {}
        self._terrain: Terrain | None = None
        """Cut only if a script asks for a way."""

    def index(self) -> None:
        """Carry out the changes that a snapshot has brought back."""
        for slot, change in self.changes.items():
            self._put(slot, change.prop)

    def news(self, since: int, turn: int = 0, most: int = limits.PROP_NEWS_ROWS) -> PropNews | None:
        """The changes after a revision.

        If there are too many, the oldest fill half the rows, and set the revision. The others take turns at the
        rest, or props that keep changing could crowd some out for ever.
        """
        if since >= self.revision:
            return None
        unseen = list(takewhile(lambda entry: entry[1].revision > since, reversed(self.changes.items())))
        told = oldest = unseen[::-1]
        if len(told) > most:
            oldest, later = told[: most // 2], told[most // 2 :]
            first = turn * len(oldest) % len(later)
            told = oldest + (later * 2)[first : first + len(oldest)]
        return PropNews(
            since=since,
            revision=oldest[-1][1].revision,
            changed=[change.prop for _, change in told if change.prop],
            emptied=[slot for slot, change in told if not change.prop],
        )

    def stride(self, side: Side) -> Stride:
        stride, floor = self._strides.get(side), self.floor(side)
        if stride is None or stride.floor is not floor:
            stride = self._strides[side] = Stride(floor)
        return stride

    def has_way(self, start: complex, goal: complex) -> bool:
        """Whether a monster could get from one place to the other, if need be by breaking props."""
        self._terrain = terrain = self._terrain or Terrain(self, "monsters")
        terrain.follow()
        if terrain.cells is None:
            return True
        here, there = terrain.cells.area_at(np.array([start, goal])).tolist()
        return bool(here == there != NOWHERE)

    def present(self, prop: PropState) -> PropState | None:
        """The same prop as it is now, unless it is gone."""
        now = self.slots.get(prop.slot)
        return now if now and now.id == prop.id else None

    def crossed(self, start: Points, end: Points, trait: int) -> list[tuple[int, PropState, float]]:
        """Each segment's number, a prop with the trait that it enters from outside, and how far along it that is.

        A prop counts as a little larger, so that whatever gets to where a hand would meet it has entered it.
        """
        slots = self.having(trait)
        if not len(slots):
            return []
        line, box, share = Boxes(self.edges[slots], 2 * SKIN_M).crossings(start, end)
        met = zip(line.tolist(), slots[box].tolist(), (share * np.abs(end - start)[line]).tolist(), strict=True)
        return [(number, self.slots[slot], along_m) for number, slot, along_m in met if along_m >= 0]

    def way_out(self, at: complex, heading: complex) -> complex:
        """Where a line leaves the opaque prop that it starts in, so that a turret does not stop its own shots."""
        slots = self.having(Trait.OPAQUE)
        start = np.array([at])
        around = Boxes(self.edges[slots[Boxes(self.edges[slots]).each_contains(start)[0]]], SKIN_M)
        if not len(around):
            return at
        far = start + heading * 3 * limits.MAP_SIDE_M
        return complex((far + (start - far) * around.reach(far, start))[0])

    def add(self, kind: str, at: complex, prop_id: int) -> PropState | None:
        """Gives None if every slot is taken. The map's slots wait for their props to return."""
        first = len(self.drawn)
        (free,) = (self.traits[first:] == 0).nonzero()
        if not len(free):
            return None
        drawn = MapProp.model_construct(kind=kind, x=at.real, y=at.imag)
        prop = new_prop(self.game, first + int(free[0]), prop_id, drawn)
        self._record(prop.slot, Change(prop))
        return prop

    def remove(self, prop: PropState) -> None:
        self._record(prop.slot, Change(None))

    def set_health(self, prop: PropState, hp: float) -> PropState:
        return self._amend(prop, {"hp": hp})

    def set_solid(self, prop: PropState, solid: bool) -> PropState:
        return self._amend(prop, {}, opened=not solid)

    def set_use(self, prop: PropState, use: str | None) -> PropState:
        return self._amend(prop, {"use": use}, reworded=True)

    def move(self, prop: PropState, at: complex) -> PropState:
        return self._amend(prop, {"x": at.real, "y": at.imag}, moved=True)

    def reset(self) -> list[PropState]:
        """Go back to the map's. Gives those that this changes."""
        restored = []
        for slot, change in list(self.changes.items()):
            drawn = self.drawn[slot] if slot < len(self.drawn) else None
            if change != Change(drawn, change.revision):
                self._record(slot, Change(drawn))
                restored += [drawn] if drawn else []
        return restored

    def keys(self) -> tuple[str, ...]:
        """What each of the map's props is known by after a reload: its kind, and its name or else its place."""
        plain = [f"{prop.kind} {prop.name or (prop.x, prop.y)}" for prop in self.drawn]
        earlier: Counter[str] = Counter()
        keys = []
        for key in plain:
            keys.append(f"{key} {earlier[key]}")
            earlier[key] += 1
        return tuple(keys)

    def refit(self, old_keys: tuple[str, ...]) -> dict[int, int]:
        """Carry what play did over to a changed game. Gives the new id of each prop that lives on, by its old one."""
        old_changes = self.changes
        self.changes = {}
        self.revision = 0
        by_key = dict(zip(self.keys(), self.drawn, strict=True))
        heirs = {slot: by_key[key] for slot, key in enumerate(old_keys) if key in by_key}
        new_ids = {slot + 1: heir.id for slot, heir in heirs.items()}
        for slot, change in old_changes.items():
            heir, old = heirs.get(slot), change.prop
            placed = old and slot >= len(old_keys) and old.kind in self.game.props
            if old and placed and (heir := self.add(old.kind, complex(old.x, old.y), old.id)):
                new_ids[old.id] = old.id
            if heir:
                self._hand_down(change, heir)
        return new_ids

    def _hand_down(self, change: Change, heir: PropState) -> None:
        old = change.prop
        if old is None:
            self.remove(heir)
            return
        fields: dict[str, Any] = {"hp": heir.max_hp * old.hp / old.max_hp} if old.max_hp else {}
        if change.reworded:
            fields["use"] = old.use
        if change.moved:
            fields |= {"x": old.x, "y": old.y}
        self._amend(heir, fields, opened=change.opened, reworded=change.reworded, moved=change.moved)

    def _amend(self, prop: PropState, fields: dict[str, Any], **marks: Any) -> PropState:
        before = self.changes.get(prop.slot) or Change(prop)
        amended = prop.model_copy(update=fields)
        after = replace(before, prop=amended, **marks)
        amended.solid = amended.blocks != "none" and not after.opened and not is_broken(amended)
        if after != before:
            self._record(prop.slot, after)
        return amended

    def _record(self, slot: int, change: Change) -> None:
        self.revision += 1
        self.changes.pop(slot, None)
        self.changes[slot] = replace(change, revision=self.revision)
        self._put(slot, change.prop)
