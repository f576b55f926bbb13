"""Custom behaviours: functions from a file on the rezzer's own machine that steer a kind."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.monsters import CHASE
from rezhorde.protocol.game.programs import explain, run_file
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points
from rezhorde.rezzer.horde import Horde, UnpackedScan

log = logging.getLogger("rezhorde.rezzer")


@dataclass(frozen=True)
class Pack:
    """The monsters of one kind that have a target on this step. Places are (n, 2) arrays in metres."""

    ids: Ints
    position: Floats
    target: Floats
    home: Floats
    time_s: float
    health: Floats = field(default_factory=lambda: np.zeros(0))
    """From 0 to 1."""


Behaviour = Callable[[Pack], Floats]


def load_behaviours(path: Path | None) -> dict[str, Behaviour]:
    """The public functions that a Python file defines."""
    if path is None:
        return {}
    names, _ = run_file(path, "behaviours")
    return {
        name: value
        for name, value in names.items()
        if inspect.isfunction(value) and value.__module__ == "behaviours" and not name.startswith("_")
    }


def _xy(points: Points) -> Floats:
    return np.column_stack((points.real, points.imag))


class Steering:
    def __init__(self, game: Game, behaviours: dict[str, Behaviour]) -> None:
        self.failures: list[str] = []
        self._custom = {
            number: (kind.behaviour, behaviours[kind.behaviour])
            for number, kind in enumerate(game.kinds.values())
            if kind.behaviour != CHASE
        }

    def steer(self, horde: Horde, rows: Ints, goals: Points, scan: UnpackedScan) -> Bools:
        """Replaces, in place, the goals of hunters that have a custom behaviour, and says which those were."""
        steered = np.zeros(len(rows), np.bool_)
        for kind, (name, behaviour) in list(self._custom.items()):
            chosen = (horde.kind[rows] == kind) & (horde.target[rows] != 0)
            members = rows[chosen]
            if not len(members):
                continue
            places = (_xy(horde.at[members]), _xy(goals[chosen]), _xy(horde.home[members]))
            pack = Pack(horde.id[members], *places, scan.now_s, scan.health_of(horde.id[members]))
            try:
                wanted = np.asarray(behaviour(pack), np.float64)
                if wanted.shape != (len(members), 2) or not (np.abs(wanted) < 1e6).all():
                    raise ValueError(f"it must return {len(members)} finite (x, y) rows, not shape {wanted.shape}")
            except (Exception, SystemExit) as error:
                log.exception("the behaviour %s failed, so its monsters chase from now on", name)
                code = behaviour.__code__
                self.failures.append(": ".join(explain(error, code.co_filename, code.co_firstlineno)))
                self._custom = {other: entry for other, entry in self._custom.items() if entry[0] != name}
                return steered
            goals[chosen] = wanted[:, 0] + 1j * wanted[:, 1]
            steered[chosen] = True
        return steered
