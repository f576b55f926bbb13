"""Plays each recipe in docs/scripts.md as it is printed."""

import re

import pytest

from rezhorde import Sandbox
from tests.support.boxes import fire_once, write_package
from tests.support.live import ROOT

SECTION = (ROOT / "docs/scripts.md").read_text(encoding="utf-8").partition("## Recipes")[2].partition("\n## ")[0]
RECIPES = {
    title: blocks
    for title, *blocks in re.findall(r"### (.+)\n(?s:.*?)```toml\n((?s:.*?))```\s+```python\n((?s:.*?))```", SECTION)
}
BRUTE = "kinds.brute = { health = 100, speed_mps = 4, damage = 30, cooldown_s = 0.5, weight = 0 }\n"


@pytest.fixture
def cook(tmp_path):
    boxes = []

    def cook(title):
        game, script = RECIPES[title]
        boxes.append(Sandbox(write_package(tmp_path, BRUTE + game.replace("[rules]\n", "rules."), script)))
        return boxes[0]

    yield cook
    assert boxes[0].errors == boxes[0].warnings == []


def test_a_door_opens_for_its_price(cook):
    box = cook("A bought door")
    ann, door = box.player("Ann", 19, 11), box.props[0]
    box.game.hurt(box.spawn("brute", 50, 50), 100, by=ann), box.advance(0.05)
    box.game.award(ann, 699), ann.use()
    assert door.solid and ann.board.banner == "Not enough points"
    box.game.award(ann, 1), ann.use()
    assert (door.solid, ann.points, ann.prompt) == (False, 0, None)


def test_a_barricade_is_built_and_mended(cook):
    box = cook("A barricade")
    ann = box.player("Ann", 20, 20)
    ann.act("build")
    (barricade,) = box.props
    box.game.hurt(barricade, 120), ann.use()
    assert (barricade.x, barricade.hp, barricade.solid) == (20, 30, True)


def test_the_game_is_lost_with_the_thing_to_defend(cook):
    box = cook("A thing to defend")
    ann = box.player("Ann", 90, 90)
    box.spawn("brute", 30, 20)
    box.advance(14)
    assert ann.summary.outcome.text == "The reactor is lost"


def test_a_maze_cannot_be_sealed_and_creeps_find_their_way_through(cook):
    box = cook("A maze of walls")
    ann, bo = box.player("Ann", 20, 1), box.player("Bo", 20, 3)
    ann.act("wall"), bo.act("wall")
    box.spawn("creep", 2, 1)
    box.advance(30)
    assert [prop.kind for prop in box.props] == ["gate", "base", "wall"]
    assert box.game.prop("base").hp < 500 and ann.hp == bo.hp == 100


def test_a_turret_kills_the_nearest_monster_first(cook):
    box = cook("A turret")
    box.player("Ann", 90, 90)
    far, near = box.spawn("post", 28, 20), box.spawn("post", 17, 15)
    box.advance(3.3)
    assert (near.alive, far.hp) == (False, 100)


def test_armour_takes_two_thirds_until_it_is_used_up(cook):
    box = cook("Armour")
    ann = box.player("Ann", 20, 20)
    box.game.drop("vest", 20, 20)
    box.advance(0.05)
    box.game.hurt(ann, 30)
    assert ann.hp == 90
    box.game.hurt(ann, 60)
    assert ann.hp == 60


def test_barrels_explode_in_a_chain(cook):
    box = cook("An exploding barrel")
    ann, post = box.player("Ann", 10, 20), box.spawn("post", 26, 20)
    fire_once(box, ann)
    assert (box.props, post.hp) == ([], 20)
