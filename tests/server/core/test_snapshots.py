"""A fight that is put away and taken up again at any tick is the same fight."""

import random
from collections import deque

import msgpack
import numpy as np
import pytest
from pydantic import TypeAdapter

from rezhorde.authoring.lessons import load_lessons
from rezhorde.authoring.simulation import Cluster
from rezhorde.protocol.wire.arrays import EventType
from rezhorde.server.core import commands
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.core.state.saving import plain
from tests.soak.scenario import hurried_garage, hurried_holdout, hurried_nightshift

# What a restart loses on purpose: each HUD's connection, and the last half second's places and events.
CONNECTION = ("controls", "allowance", "entries", "view_throttle", "answers", "team_due_tick", "complaint_due_tick")
CONNECTION += ("delivery", "refusal")
HOLDOUT_SEED = 4
RECENT = ("history", "recent_events")
# What is fixed, or is worked out again when it is next needed.
DERIVED = {
    "game",
    "rules",
    "kinds",
    "guns",
    "_floors",
    "_strides",
    "_terrain",
    "_script",
    "_holders",
    "_guard",
    "_watchdog",
}
DERIVED |= {"__pydantic_fields_set__", "_lent", "_stored"}


def playing(seed):
    game, script = hurried_nightshift() if seed % 2 else (hurried_garage(random.Random(seed)), None)
    lessons = None
    if seed == HOLDOUT_SEED:
        (game, script), lessons = hurried_holdout(), load_lessons("holdout")
    cluster = Cluster(game, seed, script=script, lessons=lessons)
    cluster.add_rezzer(), cluster.add_rezzer()
    cluster.add_bot(), cluster.add_bot(), cluster.add_bot(stands_still=True)
    return cluster, script


def restored(cluster, script):
    old = cluster.main.core._parts
    core = RoomCore(cluster.game, epoch=old.world.epoch, seed=-1, script=script)
    core.apply(commands.restore, cluster.main.core.snapshot())
    for name in RECENT:
        setattr(core._parts.world, name, getattr(old.world, name))
    for login, player in core._parts.world.players.items():
        for name in CONNECTION:
            setattr(player, name, getattr(old.world.players[login], name))
    return core


def differences(one, other, path, seen):
    if one is other or id(one) in seen:
        return
    if isinstance(one, random.Random):
        one, other = one.getstate(), other.getstate()
    elif isinstance(one, np.ndarray):
        one, other = one.tobytes(), other.tobytes()
    elif isinstance(one, list | deque) and len(one) == len(other):
        one, other = dict(enumerate(one)), dict(enumerate(other))
    elif type(one).__module__.startswith("rezhorde") and not isinstance(one, str | tuple) and other is not None:
        seen.add(id(one))
        names = {*getattr(one, "__dict__", ()), *getattr(one, "__slots__", ())} - DERIVED
        one, other = ({name: getattr(thing, name, None) for name in names} for thing in (one, other))
    if isinstance(one, dict) and one.keys() == other.keys():
        for key in one:
            yield from differences(one[key], other[key], f"{path}.{key}", seen)
    elif one != other:
        yield path


def lost_state(cluster, script):
    return list(differences(cluster.main.core._parts, restored(cluster, script)._parts, "parts", set()))


@pytest.mark.parametrize("seed", range(HOLDOUT_SEED + 1))
def test_the_rest_of_a_match_is_the_same_after_a_stop_at_a_random_tick(seed):
    (steady, _), (stopped, script) = playing(seed), playing(seed)
    stops = random.Random(seed).sample(range(20, 200), 4)
    for tick in range(240):
        if tick in stops:
            assert lost_state(stopped, script) == [], "mark it `Saved`"
            stopped.main.core = restored(stopped, script)
        steady.step(), stopped.step()
        assert hash(steady.main.core.snapshot()) == hash(stopped.main.core.snapshot()), f"tick {tick}"
    assert steady.main.core.report.counts["hits"]


def test_state_that_someone_forgot_to_mark_is_named(monkeypatch):
    monkeypatch.setattr(Damage, "streak", 0, raising=False)
    cluster, script = playing(0)
    cluster.main.core._parts.damage.streak += 1
    (lost,) = lost_state(cluster, script)
    assert lost.endswith("damage.streak")


@pytest.mark.parametrize(
    ("hint", "value"),
    [(set[int], {1, 2}), (deque[tuple[int, int]], deque([(1, 2), (1, 3)])), (EventType, EventType.HIT)],
)
def test_the_kinds_of_state_that_a_part_may_add_come_back_as_they_were(hint, value):
    packed = msgpack.packb(value, default=plain, strict_types=True)
    assert TypeAdapter(hint).validate_python(msgpack.unpackb(packed)) == value


def test_state_that_cannot_be_kept_is_named():
    with pytest.raises(TypeError, match="cannot keep a ndarray"):
        plain(np.zeros((2, 2)))
