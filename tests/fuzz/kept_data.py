"""What the server keeps. Each is read, or called damaged.

A checksum would turn away nearly every input, so each is also tried as a record's body, with the right one.
"""

import contextlib
import json
import logging

import msgpack
import zstandard

from rezhorde.authoring.lessons import load_lessons
from rezhorde.authoring.simulation import Cluster
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.game.maps import MapProp
from rezhorde.protocol.space.props import new_prop
from rezhorde.server.cluster.snapshots import StoredSnapshots
from rezhorde.server.core import snapshot
from rezhorde.server.core.denials import Invalid
from rezhorde.server.core.events import RunRecord
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.replays import file, search
from rezhorde.server.replays.happenings import Happenings
from rezhorde.server.replays.scenes import Scene, pack_scenes
from rezhorde.server.storage import journal, records, snapshots, tables
from rezhorde.server.web import replay_reader
from tests.fuzz.scratch import scratch
from tests.soak.scenario import hurried_holdout
from tests.support.live import ROOT
from tests.support.rig import game_with

_DATA = scratch("data")
_RECORDING = _DATA / "one.replay"
_YARD = game_with(map__width_m=40, map__height_m=40, props={"door": {"blocks": "all"}})
_HOLDOUT, _HOLDOUT_SCRIPT = hurried_holdout()


@contextlib.contextmanager
def _without_warnings():
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


@_without_warnings()
def journals(data):
    """No journal stops a server from starting, or from keeping what comes next."""
    closing = tables.ClosedRoom("LATER")
    for tail in (data, records.framed(data)):
        (_DATA / journal.FILE_NAME).write_bytes(journal._FIRST_LINE + tail)
        first = journal.Journal(_DATA, store=None)
        first.keep(closing)
        assert journal.Journal(_DATA, store=None).waiting.keys() == first.waiting.keys()
        if len(first.waiting) > 1:
            return True
    return False


@_without_warnings()
def snapshot_files(data):
    """As a node finds one in the database: as it is, as the content, as the header, or as a run that has ended."""
    with_header = snapshots._FIRST_LINE + records.framed(data) + records.framed(b"core")
    contents = (data, with_header, _SNAPSHOT + records.framed(data))
    return any(StoredSnapshots(None, "", one).load("holdout") for one in (data, *map(zstandard.compress, contents)))


def core_snapshots(data):
    """What is restored can be saved again. Whether its sections fit each other shows only when it is played."""
    core = RoomCore(_HOLDOUT, epoch=2, seed=1, script=_HOLDOUT_SCRIPT)
    try:
        core.apply(snapshot.restore, data)
    except Invalid:
        return False
    return bool(core.snapshot())


def recordings(data):
    """As the whole file, and as a part's label."""
    labelled = _OPENING + file._SIZES.pack(len(data), 0, 0) + data
    return any([_watch(data), _watch(labelled) and len(file.read_records(_RECORDING)) > 1])


def recorded_bodies(data):
    """As a part's scenes, and as a game."""
    body = zstandard.compress(data)
    labels = (_LABEL, _LABEL.model_copy(update={"new_game": True}))
    return any(_watch(_OPENING + file.record_bytes(label, body), whole=True) for label in labels)


def _watch(content, whole=False):
    """Reads it as a viewer and the operator's list do. Gives whether its contents, or the `whole` of it, was read."""
    _RECORDING.write_bytes(content)
    for cache in (replay_reader._index, search._listing, search._remembered_names):
        cache.cache_clear()
    size = len(content)
    search.search({"one": size}, lambda _: _RECORDING, "a", None)
    try:
        contents = _strict_json(replay_reader.contents(_RECORDING, size))
    except Malformed:
        return False
    try:
        for number in range(len(contents["parts"])):
            msgpack.unpackb(replay_reader.part(number, _RECORDING, size))
        for number in range(1, len(contents["games"])):
            _strict_json(replay_reader.game(number, _RECORDING, size))
    except Malformed:
        return not whole
    return True


def _strict_json(text):
    def refuse(word):
        raise AssertionError(f"a browser cannot read {word}")

    return json.loads(text, parse_constant=refuse)


def _fight():
    cluster = Cluster(_HOLDOUT, 1, script=_HOLDOUT_SCRIPT, lessons=load_lessons("holdout"))
    cluster.add_rezzer(), cluster.add_bot()
    while cluster.main.core.report.population < 2 or cluster.main.core.report.ordered:
        cluster.step()
    return cluster.main.core


_CORE = _fight()
_RUN = RunRecord(1, 2, "holdout", Identity("ann", "Ann", account="a"), 9.5, 3, True, "leaving", supersedes=(1, 1))
_HEADER = snapshots.Header(game="holdout", taken_at=1.0, resumes=0, recordings={"one": [1]}, results=[_RUN])
_SNAPSHOT = snapshots.content_of(_HEADER, b"core")
_CHANGES = [
    tables.StoredRun(1, 2, "garage", "ann", "Ann", 9.5, 3, True, "leaving", 1e9),
    tables.SupersededRun(1, 2),
    tables.StoredLogin("ann", "player", "Ann", False, 1e9, "ROOM", "a", ticket="{}"),
    tables.RevokedLogin("ann"),
    tables.IssuedLogins("player", 7),
    tables.StoredProfile("ann", "garage", 1, "{}"),
    tables.StoredRoom("ROOM", "garage"),
    tables.ClosedRoom("ROOM"),
    tables.StoredSnapshot("ROOM", b"core"),
]
_LABEL = file.Label(
    at=1e9,
    from_s=0,
    to_s=2,
    entries=[file.Entry(run=1, player=1, name="Ann", bot=False, time_s=0, zero_s=0)],
    falls=[file.Fall(player=1, time_s=1)],
    changes=[file.Change(run=1, time_s=1, name="Anna", zero_s=0)],
    ends=[file.End(run=1, time_s=2)],
)
_OPENING = file.opening_bytes(file.Label(at=1e9, from_s=0, to_s=0, room=""), _YARD)
_PROPS = {0: new_prop(_YARD, 0, 1, MapProp(kind="door", x=5, y=5)), 1: None}
_SCENES = pack_scenes([Scene(1.0, _CORE.report.scene() | Happenings().take(), _PROPS)])

SEEDS = {
    journals: [
        b"".join(map(journal._record_of, _CHANGES)),
        *(next(records.bodies(journal._record_of(change), 0)) for change in _CHANGES),
    ],
    snapshot_files: [
        zstandard.compress(_SNAPSHOT),
        _SNAPSHOT + snapshots.ending_of(_RUN),
        next(records.bodies(_SNAPSHOT, len(snapshots._FIRST_LINE))),
        next(records.bodies(snapshots.ending_of(_RUN), 0)),
    ],
    core_snapshots: [
        _CORE.snapshot(),
        snapshots.parse((ROOT / "tests/server/core/format_1/main.snapshot").read_bytes()).data,
    ],
    recordings: [
        (ROOT / "tests/server/format_1.replay").read_bytes(),
        _OPENING + file.record_bytes(_LABEL, _SCENES),
        _LABEL.model_dump_json().encode(),
    ],
    recorded_bodies: [zstandard.decompress(_SCENES), _YARD.model_dump_json().encode()],
}
