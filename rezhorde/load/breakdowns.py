"""Follows the server's reports through a run, and names each process that died or stalled."""

from typing import Any

State = dict[str, Any]
_STALL_S = 1.0
_BROKER_DOWN_S = 0.5


class BreakdownMonitor:
    def __init__(self, first: State) -> None:
        self._first = first
        self.latest = first
        """The last report of the server, and the game, that the run began with."""
        self._rezzers = {rezzer["id"] for rezzer in first["rezzers"] if rezzer["healthy"]}
        self._lost_rezzers: set[str] = set()
        self._broker_restarted = False
        self._server_fate: str | None = None
        self._answering = True

    def note(self, state: State | None) -> bool:
        """Take in a report, or None for one that did not come. Returns whether it is of this run."""
        self._answering = state is not None
        if state is None:
            return False
        if state["epoch"] != self._first["epoch"]:
            restarted = state["pid"] != self._first["pid"]
            self._server_fate = "died and was restarted" if restarted else "stalled until the test's settings lapsed"
            return False
        keeping_up = {rezzer["id"] for rezzer in state["rezzers"] if _keeps_up(rezzer)}
        self._lost_rezzers |= self._rezzers - keeping_up
        brokers = self._first["broker"], state["broker"]
        self._broker_restarted |= all(brokers) and brokers[0]["pid"] != brokers[1]["pid"]
        self.latest = state
        return True

    def breakdowns(self) -> list[str]:
        """The likeliest root cause comes first."""
        if self._server_fate or not self._answering:
            return [f"the server {self._server_fate or 'died or stopped answering'}"]
        found = []
        if (stalled_s := self._since_first("stalled_s")) >= _STALL_S:
            found.append(f"the server stalled for {stalled_s:.1f} s")
        if (rested_s := self._since_first("rested_s")) >= _STALL_S:
            found.append(f"the room was over its share of the server, and lost {rested_s:.1f} s of game time")
        if self._broker_restarted:
            found.append("the broker died and was restarted")
        elif (down_s := self._since_first("broker_down_s")) >= _BROKER_DOWN_S:
            found.append(f"the broker died or stalled: it passed no messages for at least {down_s:.1f} s")
        if self._lost_rezzers and not found:
            names = ", ".join(sorted(self._lost_rezzers))
            found.append(f"{len(self._lost_rezzers)} of {len(self._rezzers)} rezzers died or stalled ({names})")
        return found

    def _since_first(self, counter: str) -> float:
        return float(self.latest.get(counter, 0) - self._first.get(counter, 0))


def lost_node(before: State, after: State) -> str | None:
    """Names a node of a cluster that took part in the test, and has gone."""
    if before and before.get("node") != after.get("node"):
        return "the node with the main room"
    return next((f"the node at {url}" for url in after.get("lost_nodes", ())), None)


def _keeps_up(rezzer: State) -> bool:
    return bool(rezzer["healthy"] and rezzer.get("behind_s", 0) < _STALL_S)
