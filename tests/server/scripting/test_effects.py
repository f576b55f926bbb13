import pytest

from rezhorde.protocol.wire.arrays import EventType
from tests.support.boxes import box_with, fire_once

GAME = """
effects.puff = {}
effects.boom.data = { model = "boom.glb", scale = [1, 2] }
gun.blast = { radius_m = 3, damage = 1, effect = "Boom" }
kinds.zombie.blast = { radius_m = 2, damage = 1, effect = "puff" }
"""


def effects_in(box):
    rows = box._core._parts.world.recent_events.rows()
    return [(row["kind"], round(row["x"]), row["y"], row["amount"]) for row in rows[rows["type"] == EventType.EFFECT]]


def test_a_script_plays_an_effect(tmp_path):
    box = box_with(tmp_path, GAME)
    box.player("Ann", 100, 100)
    box.game.effect("boom", 105, 102), box.advance(0.05)
    assert effects_in(box) == [(1, 105, 102, 0)]
    with pytest.raises(ValueError, match="no effect 'bom'; did you mean 'boom'"):
        box.game.effect("bom", 1, 1)


def test_a_weapons_blast_and_a_monsters_play_their_effects_at_their_own_size(tmp_path):
    box = box_with(tmp_path, GAME + "kinds.zombie.health = 1")
    ann = box.player("Ann", 100, 100)
    box.spawn("zombie", 110.5, 100)
    fire_once(box, ann)
    assert sorted(effects_in(box)) == [(0, 110, 100, 2), (1, 110, 100, 3)]


def test_a_script_reads_a_copy_of_a_data_table(tmp_path):
    game = box_with(tmp_path, GAME).game
    game.data("effects", "boom")["scale"].clear()
    assert game.data("effects", "boom") == {"model": "boom.glb", "scale": [1, 2]}
    assert game.data("weapons", "gun") == {}
    with pytest.raises(ValueError, match="did you mean 'kinds'"):
        game.data("kind", "zombie")
