"""Rooms on one thread, on a made-up clock."""

import asyncio
import contextlib
import itertools
import selectors
from types import SimpleNamespace

import pytest

from rezhorde.protocol import limits
from rezhorde.server import metrics
from rezhorde.server.core import commands
from rezhorde.server.rooms import beat, shares
from rezhorde.server.rooms.downbeat import Downbeat
from rezhorde.server.rooms.intake import Intake
from tests.support.rig import Rig

PLAYED_S = 240


class Thread(asyncio.SelectorEventLoop):
    """An event loop whose time passes only by waiting and by `work`."""

    def __init__(self):
        self.now_s = self.busy_s = 0.0
        selector = selectors.SelectSelector()
        selector.select = self._wait
        super().__init__(selector)

    def _wait(self, seconds):
        self.now_s += seconds
        return []

    def time(self):
        return self.now_s

    def work(self, seconds):
        self.busy_s += seconds
        self.now_s += seconds


class Room:
    def __init__(self, thread, players=4, work_s=0.002, script_s=0.0, hiccup_s=0.0, views_s=0.0):
        report = SimpleNamespace(game=SimpleNamespace(tick_hz=20))
        self.core = SimpleNamespace(report=report, apply=lambda *_: None)
        self.scripts = SimpleNamespace(end_turn=lambda: self._turn_s, busy_s=0.0)
        self.share = shares.Share()
        self.times = metrics.TickTimes()
        self.times.record = lambda *_: None
        self.players, self.views, self._views_s = players, 0, views_s
        self._thread, self._work_s, self._turn_s = thread, work_s, 0.0
        self._turns_s = itertools.chain([script_s] * 100, [script_s + hiccup_s], itertools.repeat(script_s))

    def tick(self):
        self._turn_s = next(self._turns_s)
        self._thread.work(self._work_s)
        self._thread.now_s += self._turn_s
        self.scripts.busy_s += self._turn_s

    def show(self, due_at, behind):
        self._thread.work(0 if behind else self._views_s)
        self.views += not behind

    @property
    def views_per_s(self):
        return self.views / PLAYED_S


@pytest.fixture
def play(monkeypatch):
    async def together(rooms):
        downbeat, lane, broker = Downbeat(), asyncio.Lock(), SimpleNamespace(live=True)
        beats = [asyncio.create_task(beat.Beat(room, broker, downbeat, lane).run()) for room in rooms]
        while (since_s := thread.now_s) < PLAYED_S:
            await asyncio.sleep(0.5)
            shares.divide({room.share: room.players for room in rooms}, thread.now_s - since_s)
        for task in beats:
            assert task.cancel()
        await asyncio.wait(beats)

    def run(*settings):
        rooms = [Room(thread, **one) for one in settings]
        thread.run_until_complete(together(rooms))
        return rooms

    with contextlib.closing(Thread()) as thread:
        clock = SimpleNamespace(monotonic=thread.time, time=thread.time, thread_time=lambda: thread.busy_s)
        monkeypatch.setattr(beat, "time", clock)
        monkeypatch.setattr(shares, "time", clock)
        yield run


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize("hog", [*({"script_s": s} for s in (0.025, 0.05, 0.2, 0.9)), {"work_s": 0.06}], ids=str)
def test_rooms_that_overrun_slow_down_alone(play, hog, count):
    good, *hogs = play({"players": 1}, *[hog | {"players": 16}] * count)
    fits = count == 1 and hog == {"script_s": 0.025}
    assert good.views_per_s >= 15 and good.share.slowed_to is None and not good.times.rested_s
    assert all(one.views and (one.share.slowed_to is None) == fits for one in hogs)


@pytest.mark.parametrize(
    "rooms",
    [
        [{"players": 1000, "work_s": 0.039}],
        [{"players": 1000, "work_s": 0.037}, {}],
        [{"work_s": 0.0019}] * 20,
        [{"work_s": 0.02, "players": 1}, *[{"players": 16}] * 8],
    ],
    ids=["one crowd", "a crowd and a party", "twenty parties", "one dear room among cheap ones"],
)
def test_nobody_is_slowed_while_the_thread_has_time_for_all(play, rooms):
    assert all(room.views_per_s > 19.9 and not room.times.rested_s for room in play(*rooms))


def test_when_views_are_shed_every_room_loses_its_share_of_them(play, monkeypatch):
    monkeypatch.setitem(globals(), "PLAYED_S", 30)
    rates = [room.views_per_s for room in play(*[{"work_s": 0.0005, "views_s": 0.0005}] * 55)]
    assert 12 < min(rates) <= max(rates) < 19


def test_a_crowd_cannot_squeeze_a_small_room_out(play):
    crowd, party = play({"players": 2000, "work_s": 0.07}, {"work_s": 0.005})
    assert crowd.share.slowed_to and not party.times.rested_s and party.views_per_s >= 15


def test_the_pace_that_is_told_is_the_pace_of_the_ticks(play):
    _, slow = play({}, {"script_s": 0.05})
    assert slow.share.slowed_to == pytest.approx(slow.views_per_s / 20, abs=0.07)


@pytest.mark.parametrize("hogs", [[], [{"work_s": 0.06}] * 7, [{"script_s": 0.025}] * 2], ids=len)
def test_a_room_gets_over_one_slow_handler_whatever_its_neighbours_do(play, hogs):
    good, *_ = play({"hiccup_s": 0.6}, *hogs)
    assert 0 < good.times.rested_s <= limits.LONGEST_REST_S and good.share.slowed_to is None


def test_a_swamped_room_reads_a_few_messages_of_each_player_until_the_flood_is_over():
    def half_a_second(each):
        read = [sum(intake.admits(f"p{number}") for _ in range(count)) for number, count in enumerate(each)]
        intake.busy_s = sum(read) * 100e-6
        intake.review(0.5)
        return read[0], read[-1]

    intake, flood = Intake(), [5] + [55] * 100
    assert [half_a_second(flood) for _ in range(3)] == [(5, 55), (5, 7), (5, 7)]
    assert [half_a_second([5, 30]) for _ in range(2)] == [(5, 7), (5, 30)]


async def test_rezzers_do_not_count_as_silent_while_the_main_room_rests(serve):
    server = serve()
    server.rooms.pool.join("r1", 0, frozenset())
    server.rooms.pool.members["r1"].state = "healthy"
    server.main.times.rested_s = server.broker.live_s = limits.LONGEST_REST_S
    assert list(server.rooms.pool.ready()) == ["r1"]
    server.broker.live_s += limits.LEASE_S
    assert not server.rooms.pool.ready()


def test_a_hud_that_goes_on_sending_while_its_room_rests_is_not_flooding():
    rig = Rig()
    rig.enter("ann")
    for _ in range(10):
        rig.core.apply(commands.note_rest, 8)
        assert not any(rig.send("ann", t="input", seq=seq) for seq in range(8 * 60))
        rig.tick()
    assert "ann" in rig.report.players


def test_entering_again_and_again_gives_one_run_a_tick():
    rig = Rig()
    for _ in range(4):
        for _ in range(20):
            rig.send("ann", t="enter"), rig.send("ann", t="leave")
        rig.tick()
    assert rig.report.counts["runs"] == limits.ENTER_BURST + 3


async def test_a_slowed_rooms_players_are_told_and_no_others(serve, caplog):
    server = serve()
    room = server.rooms.create(server.main.package)
    server.homes["ann"] = room.code
    server.say("ann", "enter"), server.say("bob", "enter")
    room.share.note_rested(1)
    server.rooms.tidy()
    assert server.told("ann")[-1] == {"t": "slowed", "pace": 0.61} and server.told("bob")[-1]["t"] == "view"
    assert f"{room.code} is over its share" in caplog.text


@pytest.mark.parametrize("worked", [True, False])
def test_a_room_pays_for_long_work_and_not_for_a_frozen_machine(monkeypatch, worked):
    def long_wait():
        clock.wall_s += 1
        clock.thread_s += worked

    clock = SimpleNamespace(wall_s=0, thread_s=0, monotonic=lambda: clock.wall_s, thread_time=lambda: clock.thread_s)
    monkeypatch.setattr(shares, "time", clock)
    share = shares.Share()
    share.spend_on(long_wait), share.spend_on(long_wait)
    assert bool(share.rest_s()) == worked


def test_a_room_whose_rate_changes_falls_in_with_the_others_of_that_rate(play, monkeypatch):
    monkeypatch.setitem(globals(), "PLAYED_S", 2)
    instants = []

    def tick(room):
        instants.append(room._thread.now_s)
        room.core.report.game.tick_hz = 10 if len(instants) >= 3 else 20

    monkeypatch.setattr(Room, "tick", tick)
    play({})
    assert instants[:6] == pytest.approx([0.05, 0.1, 0.15, 0.2, 0.3, 0.4])
