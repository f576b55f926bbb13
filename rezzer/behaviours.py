"""Custom behaviours: functions from a file on the rezzer's own machine that steer a kind."""

import inspect
import logging
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import CHASE, Game
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points
from rezhorde.rezzer.horde import Horde

log = logging.getLogger("rezhorde.rezzer")


@dataclass(frozen=True)
class Pack:
    """The monsters of one kind that have a target on this step. Places are (n, 2) arrays in metres."""

    ids: Ints
    position: Floats
    target: Floats
    home: Floats
    time_s: float


Behaviour = Callable[[Pack], Floats]


def load_behaviours(path: Path | None) -> dict[str, Behaviour]:
    """The public functions that a Python file defines."""
    if path is None:
        return {}
    # Last, so that the file can import its neighbours and they cannot hide our packages.
    sys.path.append(str(path.resolve().parent))
    try:
        names = runpy.run_path(str(path), run_name="behaviours")
    except Exception as error:
        raise RezhordeError(f"{path}: cannot be loaded: {type(error).__name__}: {error}") from error
    return {
        name: value
        for name, value in names.items()
        if inspect.isfunction(value) and value.__module__ == "behaviours" and not name.startswith("_")
    }


def _xy(points: Points) -> Floats:
    return np.column_stack((points.real, points.imag))


class Steering:
    def __init__(self, game: Game, behaviours: dict[str, Behaviour]) -> None:
        self._custom = {
            number: (kind.behaviour, behaviours[kind.behaviour])
            for number, kind in enumerate(game.kinds.values())
            if kind.behaviour != CHASE
        }

    def steer(self, horde: Horde, rows: Ints, goals: Points, now_s: float) -> Bools:
        """Replaces, in place, the goals of hunters that have a custom behaviour, and says which those were."""
        steered = np.zeros(len(rows), np.bool_)
        for kind, (name, behaviour) in list(self._custom.items()):
            chosen = (horde.kind[rows] == kind) & (horde.target[rows] != 0)
            members = rows[chosen]
            if not len(members):
                continue
            pack = Pack(horde.id[members], _xy(horde.at[members]), _xy(goals[chosen]), _xy(horde.home[members]), now_s)
            try:
                wanted = np.asarray(behaviour(pack), np.float64)
                if wanted.shape != (len(members), 2) or not (np.abs(wanted) < 1e6).all():
                    raise ValueError(f"it must return {len(members)} finite (x, y) rows, not shape {wanted.shape}")
            except (Exception, SystemExit):
                log.exception("the behaviour %s failed, so its monsters chase from now on", name)
                self._custom = {other: entry for other, entry in self._custom.items() if entry[0] != name}
                return steered
            goals[chosen] = wanted[:, 0] + 1j * wanted[:, 1]
            steered[chosen] = True
        return steered
