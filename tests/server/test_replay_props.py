"""Props in recordings, and in the parts that viewers get."""

import msgpack
import zstandard

from rezhorde import Sandbox
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.wire.arrays import EventType
from rezhorde.protocol.wire.messages import PropNews
from rezhorde.server.replays import file
from rezhorde.server.replays.scenes import CAUSES, pack_scenes
from rezhorde.server.web import replay_reader
from tests.server.test_replays import FIXTURE, Filmed, contents_of, scenes_of
from tests.support.boxes import write_package

GAME = """
props.door = { blocks = "all", health = 50 }
map.props = [{ kind = "door", x = 110, y = 100 }, { kind = "door", x = 120, y = 100 }]
"""


def parts_of(path):
    count = len(contents_of(path)["parts"])
    return [msgpack.unpackb(replay_reader.part(number, path, path.stat().st_size)) for number in range(count)]


def props_shown(path, part):
    """Each scene's time and props, for a viewer who has fetched only this part."""
    props = Props(file.read_game(path, file.read_records(path)[0]))
    for scene in part:
        props.take(PropNews(**scene["prop_news"]) if "prop_news" in scene else None)
        yield scene["time_s"], [(prop.x, prop.hp, prop.solid) for prop in props]


def playing(folder):
    box = Filmed(folder, GAME)
    box.player("Ann", 100, 100)
    box.advance(1.5)
    return box


async def test_a_change_shows_from_its_moment_on_in_every_part(tmp_path):
    box = playing(tmp_path)
    changed_s = box._core.report.time_s
    first, second = box.props
    first.solid = False
    box.game.remove(second)
    box.game.hurt(box.game.place("door", 90, 90), 20)
    box.advance(7)
    path = await box.finished()
    parts = parts_of(path)
    before, after = [(110, 50, True), (120, 50, True)], [(110, 50, False), (90, 30, True)]
    shown = [moment for part in parts for moment in props_shown(path, part)]
    assert len(parts) > 2 and shown == [(time_s, after if time_s > changed_s else before) for time_s, _ in shown]


async def test_a_change_from_before_the_recording_shows_in_its_first_scene(tmp_path):
    box = Filmed(tmp_path, GAME)
    box.props[0].solid = False
    box.player("Ann", 100, 100), box.advance(1.5)
    path = await box.finished()
    assert next(props_shown(path, parts_of(path)[0]))[1][0] == (110, 50, False)


async def test_a_part_tells_of_a_prop_again_only_when_it_changes(tmp_path):
    box = playing(tmp_path)
    first, second = box.props
    box.game.hurt(first, 5), box.advance(0.2), box.game.hurt(second, 5), box.advance(0.2)
    told = [scene["prop_news"] for scene in parts_of(await box.finished())[0] if "prop_news" in scene]
    assert [[prop["slot"] for prop in news["changed"]] for news in told] == [[0], [1]]


async def test_props_that_never_change_take_no_room_in_a_part(tmp_path):
    scenes = scenes_of(await playing(tmp_path).finished())
    assert msgpack.unpackb(zstandard.decompress(pack_scenes(scenes))).keys() == {"times_s", "tables"}


async def test_a_hit_on_a_prop_is_recorded_with_what_dealt_it(tmp_path):
    box = playing(tmp_path)
    box.game.hurt(box.props[0], 5)
    [scene] = [one for one in scenes_of(await box.finished()) if EventType.PROP_HIT in one.tables["events"]["type"]]
    assert [CAUSES[cause] for cause in scene.tables["sources"]["cause"]] == ["script"]


async def test_props_are_recorded_afresh_in_a_new_core(tmp_path):
    box = playing(tmp_path)
    box.game.hurt(box.props[0], 5), box.game.remove(box.props[1]), box.advance(0.2)
    reloaded = Sandbox(write_package(tmp_path, GAME))
    reloaded.player("Ann", 100, 100), reloaded.advance(2)
    reloaded.props[0].solid = False
    box.recorder.turn_to(reloaded._core.report, {})
    box.recorder.close()
    await box.recordings.settle()
    path = box.recordings.path(*box.recordings.sizes)
    assert next(props_shown(path, parts_of(path)[-1]))[1] == [(110, 50, False), (120, 50, True)]


def test_a_recording_from_before_props_has_no_news_of_them():
    assert {"prop_news" in scene for part in parts_of(FIXTURE) for scene in part} == {False}
