import itertools
import json
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from rezhorde import Sandbox
from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.wire.arrays import NO_KIND, EventType
from rezhorde.server.core import commands
from rezhorde.server.core.events import RunRecord, Source
from rezhorde.server.package import Package
from rezhorde.server.replays import file
from rezhorde.server.replays.recorder import Recorder
from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.replays.scenes import CAUSES
from rezhorde.server.web import replay_reader
from tests.support.boxes import write_package
from tests.support.rig import game_with
from tests.support.servers import GARAGE

FIXTURE = Path(__file__).with_name("format_1.replay")


class Filmed(Sandbox):
    def __init__(self, folder, game=""):
        self.recorder = None
        super().__init__(write_package(folder, game))
        self.recordings = Recordings(folder, 10**6)
        self.recorder = Recorder(self.recordings, self._core.report, {})

    def _take_events(self):
        for event in self._core.take_events() if self.recorder else ():
            self.recorder.note(event)
        if self.recorder:
            self.recorder.tick()

    async def finished(self):
        """Ends every run, and gives the path of the one recording."""
        self._core.apply(commands.end_runs, "the operator"), self.advance(0.1)
        await self.recordings.settle()
        (name,) = self.recordings.sizes
        return self.recordings.path(name)


async def film(folder):
    """Ann shoots a guarded post once, walks east for five seconds, and dies."""
    box = Filmed(folder)
    ann = box.player("Ann", 100, 100)
    box.spawn("post", 105.123, 100), box.spawn("slab_warden", 105, 114)
    ann.input(fire=True), box.advance(0.05)
    ann.input((-1, 0)), box.advance(5)
    box.game.hurt(ann, 500), box.advance(0.1)
    return await box.finished()


def scenes_of(path):
    return [scene for record in file.read_records(path)[1:] for scene in file.read_scenes(path, record)]


def contents_of(path):
    return json.loads(replay_reader.contents(path, path.stat().st_size))


@pytest.mark.parametrize("source", ["fresh", "format 1"])
async def test_a_recording_holds_places_hurts_and_deaths_but_no_login(tmp_path, source):
    path = FIXTURE if source == "format 1" else await film(tmp_path)
    records, scenes = file.read_records(path), scenes_of(path)
    assert "post" in file.read_game(path, records[0]).kinds
    assert [(entry.name, entry.player) for record in records for entry in record.label.entries] == [("Ann", 1)]
    assert [fall.player for record in records for fall in record.label.falls] == [1]
    assert 50 <= len(scenes) <= 54 and b"p0" not in b"".join(r.label.model_dump_json().encode() for r in records)
    assert scenes[20].tables["monsters"]["x"][0] == pytest.approx(105.123, abs=0.02)
    assert scenes[30].tables["avatars"]["x"][0] - scenes[20].tables["avatars"]["x"][0] == pytest.approx(-6, abs=0.04)
    happened = np.concatenate([scene.tables["events"] for scene in scenes])
    guarded = happened[happened["type"] == EventType.GUARD][["player", "monster", "amount", "warden", "amount2"]]
    assert guarded.tolist() == [(1, 1, 6, 2, 6)]


HAZARDS = """
rules.protection_s = 0
map.traps = [{ x = 10, y = 10, w = 4, h = 4, damage = 1, every_s = 1 }]
kinds.keg = { health = 1, speed_mps = 0, damage = 0, cooldown_s = 1, weight = 0, blast = { damage = 2, radius_m = 5 } }
"""


def hurt_by_a_monster_in_a_script(parts, damage):
    (player,) = parts.world.runners.values()
    parts.damage.hurt_player(
        player, damage, Source("script", 0j, monster=77, kind=parts.world.kinds.names.index("keg"))
    )


async def test_each_hit_is_recorded_with_what_dealt_it(tmp_path):
    box = Filmed(tmp_path, HAZARDS)
    ann = box.player("Ann", 12, 12)
    keg = box.spawn("keg", 16, 12)
    box.advance(1.2)
    box._core.apply(commands.hit, keg.id, 3)
    box.game.hurt(ann, 4)
    box._core.apply(hurt_by_a_monster_in_a_script, 5)
    dealt = {}
    for scene in scenes_of(await box.finished()):
        amounts = dict(scene.tables["events"][["id", "amount"]].tolist())
        for event, monster, kind, cause in scene.tables["sources"].tolist():
            dealt[amounts[event]] = (CAUSES[cause], monster, kind)
    keg_kind = list(box._core.report.game.kinds).index("keg")
    assert dealt == {
        1: ("trap", 0, NO_KIND),
        2: ("blast", keg.id, keg_kind),
        3: ("operator", 0, NO_KIND),
        4: ("script", 0, NO_KIND),
        5: ("script", 77, keg_kind),
    }


def test_every_cause_can_be_recorded():
    assert set(CAUSES) == set(get_args(Source.__annotations__["cause"]))


def test_a_death_that_a_script_deals_for_a_monster_names_that_monster(tmp_path):
    box = Filmed(tmp_path, HAZARDS)
    box.player("Ann", 50, 50)
    box._core.apply(hurt_by_a_monster_in_a_script, 500)
    assert [event.cause for event in box._core.take_events() if isinstance(event, RunRecord)] == ["keg"]


async def test_a_late_run_is_listed_with_its_own_clock_and_its_end(tmp_path):
    box = Filmed(tmp_path)
    box.player("Ann"), box.advance(3)
    bob = box.player("Bob")
    box.advance(2), bob.leave(), box.advance(1)
    contents = contents_of(await box.finished())
    anns, bobs = contents["entries"]
    assert bobs["zero_s"] - anns["zero_s"] == pytest.approx(3, abs=0.11)
    assert contents["ends"][0] == {"run": bobs["run"], "time_s": pytest.approx(bobs["zero_s"] + 2, abs=0.16)}


async def test_of_many_new_names_in_a_moment_the_last_is_recorded(tmp_path):
    box = Filmed(tmp_path)
    box.player("Ann"), box.advance(1.2)
    ((_, who),) = box._core.report.runners().values()
    for name in ("Anna", "Annie", "Nan"):
        box._core.apply(commands.admit_player, replace(who, name=name)), box.advance(0.1)
    assert [change["name"] for change in contents_of(await box.finished())["changes"]] == ["Nan"]


async def test_time_offline_puts_a_recorded_clock_back_as_it_does_the_players(serve):
    server = serve()
    server.play("ann"), server.tick(10), server.say("ann", "watch"), server.tick(0.2)
    view = server.told("ann")[-1]
    await server.stop()
    (name,) = server.recordings.sizes
    (change,) = contents_of(server.recordings.path(name))["changes"]
    assert view["time_s"] - change["zero_s"] == pytest.approx(view["me"]["run_s"], abs=0.01)


@pytest.fixture(params=["reload", "restart"])
async def across_an_edit(request, serve):
    """The recording that Ann's summary links to, after her game was edited in mid-run."""
    edited = Package(game_with("garage", player__health=200), source="garage")
    server = serve()
    server.play("ann")
    if request.param == "reload":
        server.rooms.reload(edited)
    else:
        await server.stop()
        server = serve(edited)
    server.tick(3), server.say("ann", "leave"), await server.recordings.settle(), server.tick(0.5)
    (name,) = server.recordings.sizes
    assert name in server.told("ann")[-1]["summary"]["replay"]
    return server.recordings.path(name)


def test_a_run_is_recorded_whole_across_an_edit_of_its_game(across_an_edit):
    parts = contents_of(across_an_edit)["parts"]
    assert (parts[0][0], parts[-1][1]) == pytest.approx((0, 4.3), abs=0.11)
    assert all(later[0] - earlier[1] < 0.11 for earlier, later in itertools.pairwise(parts))


def test_each_part_is_played_under_the_game_that_it_was_recorded_in(across_an_edit):
    size = across_an_edit.stat().st_size
    games = [json.loads(replay_reader.game(number, across_an_edit, size)) for number in (0, 1)]
    assert [game["player"]["health"] for game in games] == [GARAGE.game.player.health, 200]
    assert contents_of(across_an_edit)["games"] == [0, 1]


def test_a_recording_cut_at_any_byte_plays_up_to_the_cut(tmp_path):
    whole, path = FIXTURE.read_bytes(), tmp_path / "cut"
    ends = [record.end for record in file.read_records(FIXTURE)]
    for size in range(0, len(whole), 37):
        path.write_bytes(whole[:size])
        if size < ends[0]:
            with pytest.raises(Malformed):
                file.read_records(path)
        else:
            assert [record.end for record in file.read_records(path)] == [end for end in ends if end <= size]
            assert len(scenes_of(path)) <= len(scenes_of(FIXTURE))


async def test_a_recording_is_withheld_until_every_run_that_it_shows_has_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_OPEN_S", 1)
    box = Filmed(tmp_path)
    ann = box.player("Ann")
    box.advance(2)
    bob = box.player("Bob")
    ann.leave(), box.advance(1.2)
    assert len(box.recordings.withheld) == 2
    bob.leave(), box.advance(0.1)
    assert not box.recordings.withheld
    await box.recordings.settle()


async def test_the_cap_takes_the_oldest_recordings_and_spares_the_best(tmp_path):
    async def best():
        return ["0"]

    (tmp_path / "replays").mkdir()
    for name in "01234":
        (tmp_path / f"replays/{name}.replay").write_bytes(bytes(100))
    recordings = Recordings(tmp_path, 350)
    await recordings.trim(best)
    assert sorted(path.stem for path in (tmp_path / "replays").iterdir()) == ["0", "3", "4"]
    assert recordings.page("1", 1) is None


async def test_a_recording_whose_file_is_lost_begins_again_and_plays(tmp_path):
    box = Filmed(tmp_path)
    ann = box.player("Ann")
    box.advance(2.2), await box.recordings.settle()
    (name,) = box.recordings.sizes
    box.recordings.path(name).unlink()
    box.advance(3), ann.leave(), box.advance(0.1), await box.recordings.settle()
    path = box.recordings.path(name)
    assert "post" in file.read_game(path, file.read_records(path)[0]).kinds and len(scenes_of(path)) > 20


async def test_a_run_does_not_join_a_recording_that_is_full(tmp_path):
    box = Filmed(tmp_path)
    box.player("Ann"), box.advance(2.2), await box.recordings.settle()
    box.recordings.most_bytes = box.recordings.sizes.total() * 2
    box.player("Bob"), box.advance(0.1), await box.recordings.settle()
    assert box.recorder.name_of(1) != box.recorder.name_of(2)


async def test_runs_of_under_a_second_are_neither_recorded_nor_listed(tmp_path):
    box = Filmed(tmp_path)
    pest = box.player("Pest")

    def flit():
        for _ in range(5):
            box.advance(0.8), pest.leave(), pest.enter()

    flit()
    assert not box.recordings.sizes
    ann = box.player("Ann")
    flit(), pest.leave(), ann.leave(), box.advance(0.1), await box.recordings.settle()
    (path,) = (tmp_path / "replays").iterdir()
    assert [entry.name for record in file.read_records(path) for entry in record.label.entries] == ["Ann"]


@pytest.mark.parametrize("freed", [True, False])
async def test_a_recording_begun_on_a_full_disk_has_a_gap_or_no_link(tmp_path, monkeypatch, freed):
    def full(path, data):
        path.parent.mkdir(exist_ok=True), path.touch()
        raise OSError(0, "the disk is full")

    monkeypatch.setattr(file, "append", full)
    box = Filmed(tmp_path)
    ann = box.player("Ann")
    box.advance(3), await box.recordings.settle()
    name = box.recorder.name_of(1)
    if freed:
        monkeypatch.undo()
    ann.leave(), box.advance(0.1), await box.recordings.settle(), await box.recordings.trim(None)
    assert bool(box.recordings.page(name, 1)) == freed
    listed = [record.label.entries for path in (tmp_path / "replays").iterdir() for record in file.read_records(path)]
    assert [entry.name for entries in listed for entry in entries] == ["Ann"] * freed
