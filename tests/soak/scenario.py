"""One seeded life of a faulty cluster. A tenth of the seeds have private rooms, and another tenth use the post."""

import hashlib
import math
import random
from collections import Counter

from rezhorde.authoring.lessons import load_lessons
from rezhorde.authoring.packages import load_package
from rezhorde.authoring.simulation import SERVER, Cluster, Stored
from rezhorde.hud_client.sdk.wishes import Wish
from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Game
from rezhorde.server.package import Package
from tests.soak.checks import Auditor, forbid_leaks
from tests.soak.faults import FaultyNetwork
from tests.soak.meddling import PROP_KINDS, Meddler
from tests.soak.post import Correspondence, GuestsCluster
from tests.support.rig import game_with

_FAULTS = {"stall": 4, "partition": 4, "crash": 3, "join": 3, "drain": 2, "outage": 1, "leave": 1}
_FAULTS |= {"restart": 1, "resume": 2}
# The post promises nothing once a snapshot is lost.
_POST_FAULTS = _FAULTS | {"restart": 0, "quick resume": 15, "reload": 5, "new page": 8}


def hurried_nightshift():
    """Its rounds last two seconds, so that the boss comes within a seed's life."""
    package = load_package("nightshift")
    package.script.timers["step"].__globals__.update(ROUND_S=2, BREAK_S=0.5, BOSS_HP_EACH=30)
    rules = package.game.rules.model_copy(update={"call_interval_s": 1.5, "roll_call_s": 2, "silence_s": 4})
    player = package.game.player.model_copy(update={"health": 25.0})
    return package.game.model_copy(update={"tick_hz": 10, "cap": 30, "rules": rules, "player": player}), package.script


def hurried_holdout():
    """Its zombies come at once and tear boards quickly, and its players can afford every door."""
    package = load_package("holdout")
    package.script.timers["step"].__globals__.update(FIRST_BREAK_S=0.2, BREAK_S=0.5, CALLS_PER_ROUND=2)
    package.script.on("enter")(lambda game, event: event.player.data.update(cash=20_000))
    fields = package.game.model_dump()
    fields["rules"] |= {"call_interval_s": 1.5, "silence_s": 4, "step_s": 0.2, "max_players": None}
    fields["props"]["boards"]["health"] = 20
    return Game.model_validate(fields | {"tick_hz": 10, "cap": 30}), package.script


def whole_garage():
    """On its own map, where `hurried_garage` has only its kinds and rules."""
    rules = {"call_interval_s": 1.5, "roll_call_s": 2, "silence_s": 4, "step_s": 0.2}
    return game_with("garage", tick_hz=10, cap=40, **{f"rules__{name}": value for name, value in rules.items()})


def hurried_garage(draw, silence_s=4, **changes):
    """A small, hurried arena, so that a few seconds hold many calls, deaths and guarded hits."""
    walls = [{"x": 20, "y": 10, "w": 1, "h": 15}, {"x": 30, "y": 30, "w": 12, "h": 2}]
    cap = draw.choice([5, 20, 60])
    return game_with(
        tick_hz=10,
        cap=cap,
        rules__step_s=0.2 if cap == 20 else 0,
        rules__call_interval_s=1.5,
        rules__roll_call_s=2,
        rules__silence_s=silence_s,
        rules__idle_removal_s=8,
        rules__sense_range_m=draw.choice([20, 40]),
        player__health=draw.choice([20, 100]),
        player__speed_mps=3,
        kinds__slab_warden__weight=25,
        pickups__charm__every_s=6,
        pickups__stun__every_s=10,
        map={
            "width_m": 70,
            "height_m": 40,
            "pad_grid_m": 10,
            "walls": draw.choice([[], [], walls]),
            "traps": [{"x": 40, "y": 10, "w": 10, "h": 10}],
        },
        **changes,
    )


def uses_post(seed):
    return seed % 10 == 6


def run_seed(seed):
    """Returns the hash of every tick's state, and counts of what happened."""
    life = _LifeWithPost(seed) if uses_post(seed) else _Life(seed)
    try:
        while life.cluster.now_s < life.converged_s + 2:
            life.step()
        life.check_end()
    except Exception as error:
        raise AssertionError(
            f"at {life.cluster.now_s:.1f} s: {error!r}. Replay: python -m tests.soak --seed {seed}"
        ) from error
    for code, auditor in life.auditors.items():
        life.seen["killed in rooms"] += auditor.world.counts["killed"] if code else 0
        life.seen[f"{'private' if code else 'main'} rooms of {life.cluster.rooms[code].package.game.name}"] += 1
    return life.state.hexdigest(), sum((auditor.world.counts for auditor in life.auditors.values()), life.seen)


def _main_game(seed, draw):
    if seed % 4 == 1:
        return hurried_nightshift()
    if seed % 8 == 3:
        return hurried_holdout()
    if seed % 20 == 12:
        return whole_garage(), None
    return hurried_garage(draw, props=PROP_KINDS if seed % 8 == 7 else {}), None


def _populated(seed, draw):
    game, script = _main_game(seed, draw)
    network = FaultyNetwork(seed, faults_end_s=draw.uniform(10, 20))
    lessons = load_lessons("holdout") if game.name == "holdout" else None
    cluster = Cluster(game, seed, network, script=script, lessons=lessons)
    for _ in range(draw.randint(1, 3)):
        cluster.add_rezzer()
    if seed % 10 == 8:
        cluster.add_room("NIGHT", Package(*hurried_nightshift()))
        cluster.add_room("GARAGE", Package(hurried_garage(draw)))
        if seed % 40 == 38:
            cluster.add_room("DEPOT", Package(*hurried_holdout()), load_lessons("holdout"))
        forbid_leaks(cluster)
    for code in cluster.rooms:
        for _ in range(draw.randint(1, 3)):
            cluster.add_bot(stands_still=draw.random() < 0.5, room=code)
    return cluster


class _Life:
    faults = _FAULTS

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.cluster = cluster = self._populated(seed)
        cluster.keeps_all = False
        self.auditors = {code: Auditor(cluster, room) for code, room in cluster.rooms.items()}
        self.state, self.seen = hashlib.sha256(), Counter()
        # Where there are private rooms, the pool may first wait a lease's time for its rezzers to come back.
        staffing_s = limits.LEASE_S if len(cluster.rooms) > 1 else 0
        self.converged_s = cluster.network.faults_end_s + staffing_s + 2 * cluster.game.rules.roll_call_s
        self.faults_per_tick = self.draw.choice([0.02, 0.05, 0.15])
        self.taken_s = -1
        self.meddler = Meddler(seed)

    def step(self):
        cluster = self.cluster
        if cluster.now_s - self.taken_s >= limits.SNAPSHOT_EVERY_S:
            self.taken_s = cluster.now_s
            self._take_snapshots()
        if cluster.now_s >= cluster.network.faults_end_s:
            _mend(cluster)
        elif self.draw.random() < self.faults_per_tick:
            self._strike()
        if cluster.game.props and not cluster.main.package.script and cluster.now_s < cluster.network.faults_end_s:
            self.meddler.meddle(cluster.main)
        for bot in cluster.bots.values():
            if bot.session.wish is Wish.IDLE:
                bot.session.want(Wish.ENTER)
        cluster.step()
        self.seen.update(type(event).__name__ for event in cluster.main.events)
        for auditor in self.auditors.values():
            auditor.check_tick()
            if cluster.now_s >= self.converged_s - 1.4:
                auditor.check_converged()
            world = auditor.world
            for column in (world.monsters.id, world.monsters.at, world.monsters.hp, world.avatar_places()):
                self.state.update(column.tobytes())

    def check_end(self):
        pass

    def _populated(self, seed):
        return _populated(seed, self.draw)

    def _take_snapshots(self):
        self.snapshots = {room.code: (room.core.snapshot(), len(room.finished)) for room in self.cluster.rooms.values()}
        self._note_kept()

    def _note_kept(self):
        for room in self.cluster.rooms.values():
            room.note_kept()

    def _strike(self):
        (fault,) = self.draw.choices(list(self.faults), list(self.faults.values()))
        self.seen[fault] += 1
        self._suffer(fault)

    def _suffer(self, fault):
        _inject(fault, self.cluster, self.cluster.network, self.draw)
        if fault in ("restart", "resume"):
            self._restart_server(resumes=fault == "resume")

    def _restart_server(self, resumes):
        rooms, stored = self.cluster.rooms, {}
        for code, (snapshot, recorded) in self.snapshots.items() if resumes else ():
            stored[code] = Stored(snapshot, tuple(rooms[code].finished[recorded:]))
        self.cluster.restart_server(stored)
        for code, old in self.auditors.items():
            self.seen += old.world.counts - rooms[code].core.report.counts
            self.auditors[code] = Auditor(self.cluster, rooms[code], old if resumes else None)
        self.taken_s = -1


class _LifeWithPost(_Life):
    """Most have a long outage: beyond the silence that ends a run, or the minute after which a player is forgotten."""

    faults = _POST_FAULTS

    def __init__(self, seed):
        self.post = Correspondence(seed)
        super().__init__(seed)
        self.post.follow(self.cluster)
        self.outage_due_s = self.draw.uniform(0, 8) if self.outage_s else math.inf
        self.faults_per_tick, self.calm_until_s = 0.1, 0

    def step(self):
        cluster = self.cluster
        if cluster.now_s >= self.outage_due_s:
            self.outage_due_s = math.inf
            cluster.network.long_outage(self.draw.choice(list(cluster.bots)), cluster.now_s, self.outage_s)
            # A restart counts everyone's silence from nothing again.
            self.calm_until_s = cluster.now_s + self.outage_s * self.draw.choice([0.1, 0.95, 0.95])
        if cluster.now_s < cluster.network.faults_end_s:
            self.post.write()
        super().step()
        self.post.check_tick()

    def check_end(self):
        self.post.check_end()
        self.seen += self.post.seen

    def _populated(self, seed):
        draw = self.draw
        self.outage_s = self.post.draw.choice([0, 20, 40, 70])
        network = FaultyNetwork(seed, faults_end_s=draw.uniform(10, 20) + self.outage_s)
        cluster = GuestsCluster(hurried_garage(draw, silence_s=15), seed, network, script=self.post.script)
        cluster.add_rezzer()
        for _ in range(draw.randint(2, 3)):
            cluster.add_bot(stands_still=True)
        return cluster

    def _note_kept(self):
        self.post.note_snapshot()
        super()._note_kept()

    def _strike(self):
        if self.cluster.now_s >= self.calm_until_s:
            super()._strike()

    def _suffer(self, fault):
        if fault == "new page":
            self.post.reload_page()
        elif fault == "reload":
            self._take_snapshots()
            self._restart_server(resumes=True)
        elif fault == "quick resume":
            self._restart_server(resumes=True)
        else:
            super()._suffer(fault)

    def _restart_server(self, resumes):
        self.post.go_back_to_snapshot()
        super()._restart_server(resumes)
        self.post.follow(self.cluster)


def _inject(fault, cluster, network, draw):
    anyone = draw.choice([SERVER, *cluster.rezzers, *cluster.rezzers, *cluster.bots])
    rezzer = draw.choice(list(cluster.rezzers) or [None])
    if fault == "stall":
        network.stall(anyone, cluster.now_s)
    elif fault == "partition":
        network.partition(anyone, cluster.now_s)
    elif fault in ("outage", "restart", "resume"):
        network.broker_outage(cluster.now_s)
    elif fault == "leave":
        draw.choice(list(cluster.bots.values())).session.want(Wish.LEAVE)
    elif fault == "join" and len(cluster.rezzers) < 4:
        cluster.add_rezzer()
    elif fault == "crash" and rezzer:
        del cluster.rezzers[rezzer]
    elif fault == "drain" and len(cluster.rooms) > 1 and rezzer in cluster.pool.members and draw.random() < 0.5:
        cluster.pool.drain(rezzer, on=True)
    elif fault == "drain" and rezzer:
        cluster.rezzers[rezzer].main.draining = True


def _mend(cluster):
    for login in [login for login, cores in cluster.rezzers.items() if cores.main.draining]:
        del cluster.rezzers[login]
    for login in cluster.pool.members:
        cluster.pool.drain(login, on=False)
    if not cluster.rezzers:
        cluster.add_rezzer()
