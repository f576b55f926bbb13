import pytest

from rezhorde import Sandbox
from tests.server.scripting.test_holdout import (
    BY_A_WINDOW,
    BY_THE_GENERATOR,
    BY_THE_HALLS_MOUNT,
    props,
    rich,
    use_at,
)


@pytest.fixture
def box():
    box = Sandbox("holdout")
    yield box
    assert box.errors + box.warnings == []


def playing(box, name, *place):
    return box.player(name, *place, profile={"class": name, "restored_power": True})


def chosen(player):
    return player.shown["menus"][0]["chosen"]


def locked(player):
    return [choice["value"] for choice in player.shown["menus"][0]["choices"] if choice["locked"]]


@pytest.mark.parametrize(("difficulty", "horde", "hp"), [("easy", 5, 88), (None, 7, 80), ("hard", 9, 75)])
def test_the_difficulty_sets_the_horde_and_its_blows(difficulty, horde, hp):
    box = Sandbox("holdout", options={"difficulty": difficulty} if difficulty else {})
    ann = box.player("Ann")
    box.advance(4.1)
    zombie = box.spawn("zombie", 10, 8)
    box.game.hurt(ann, 20, by=zombie)
    box.game.hurt(zombie, 20, by=ann)
    assert (len(box.state["horde"]), ann.hp, zombie.max_hp - zombie.hp) == (horde, hp, pytest.approx(20))


def test_a_newcomer_is_a_soldier_with_one_class_to_earn(box):
    ann = box.player("Ann", enter=False)
    assert (chosen(ann), locked(ann), box.game.shown["tags"]) == ("soldier", ["engineer"], {str(ann.id): "Soldier"})


def test_a_chosen_class_is_shown_played_and_remembered(box):
    ann = box.player("Ann", account="ann", enter=False)
    ann.send("class", "scout")
    assert box.game.shown["tags"] == {str(ann.id): "Scout"}
    ann.enter()
    assert (ann.hp, ann.max_hp, ann.rate_factor) == (70, 70, 1.25)
    assert ann.speed_mps == pytest.approx(1.25 * box.player("Bo").speed_mps)
    assert chosen(box.player("Ann", account="ann", enter=False)) == "scout"


def test_a_tag_goes_with_its_player(box):
    ann, bo = box.player("Ann"), box.player("Bo")
    bo.part()
    assert list(box.game.shown["tags"]) == [str(ann.id)]


@pytest.mark.parametrize("data", ["wizard", None, ["medic"]])
def test_what_is_no_class_is_refused(box, data):
    ann = box.player("Ann", enter=False)
    ann.send("class", data)
    assert (len(ann.refusals), ann.profile) == (1, {})


@pytest.mark.parametrize("name", ["wizard", ["medic"], "engineer"])
def test_a_profile_with_a_class_that_is_not_theirs_gives_the_default(box, name):
    assert chosen(box.player("Ann", profile={"class": name})) == "soldier"


def test_a_class_is_kept_until_the_game_ends(box):
    ann, _ = playing(box, "scout"), box.player("Bo")
    ann.send("class", "medic")
    ann.leave()
    ann.send("class", "medic")
    assert locked(ann) == ["soldier", "medic", "engineer"]
    ann.enter()
    assert (chosen(ann), ann.max_hp, ann.damage_factor) == ("scout", 70, 1)
    box.game.end(won=False)
    box.advance(0.1)
    ann.send("class", "medic")
    ann.enter()
    assert (chosen(ann), ann.max_hp, ann.damage_factor) == ("medic", 100, 0.8)


def test_a_locked_class_is_refused(box):
    ann = box.player("Ann", enter=False)
    ann.send("class", "engineer")
    assert (chosen(ann), ann.profile) == ("soldier", {})
    assert ann.refusals == [("class", "Start the generator to unlock this class")]


def test_the_power_unlocks_the_engineer_for_the_team_and_for_good(box):
    ann, bo, idler = rich(box), box.player("Bo", account="bo"), box.player("Cy", enter=False)
    veteran = playing(box, "medic")
    use_at(box, ann, BY_THE_GENERATOR)
    assert ["unlocked" in player.board.banner for player in (ann, bo, idler, veteran)] == [True, True, False, False]
    bo = box.player("Bo", account="bo", enter=False)
    bo.send("class", "engineer")
    assert (chosen(bo), locked(idler)) == ("engineer", ["engineer"])


def test_a_medic_heals_only_friends_who_are_near(box):
    team = playing(box, "medic", 24, 23), box.player("Ann", 27, 23), box.player("Bo", 36, 23)
    box.advance(2.1)
    for player in team:
        box.game.hurt(player, 50)
    box.advance(1)
    assert [player.hp for player in team] == [50, 56, 50]


def test_a_medic_revives_in_half_the_time(box):
    ann, _ = box.player("Ann", 24, 23), playing(box, "medic", 26, 23)
    box.advance(2.1)
    box.game.hurt(ann, 500)
    assert ann.down
    box.advance(1.1)
    assert not ann.down


def test_an_engineer_mends_twice_as_fast(box):
    ann, boards = playing(box, "engineer", *BY_A_WINDOW), props(box, "boards")[0]
    box.game.hurt(boards, 80)
    box.advance(0.3)
    ann.use()
    box.advance(1)
    assert boards.hp == 60


@pytest.mark.parametrize(("name", "damage"), [("soldier", 14), ("engineer", 28)])
def test_an_engineers_turret_fires_twice(box, name, damage):
    ann = playing(box, name)
    ann.data["cash"] = 10_000
    use_at(box, ann, BY_THE_GENERATOR)
    use_at(box, ann, BY_THE_HALLS_MOUNT)
    brute = box.spawn("brute", 38, 33)
    box.advance(0.3)
    assert brute.max_hp - brute.hp == pytest.approx(damage)


def test_a_ping_reaches_the_team_at_most_once_a_second(box):
    ann, bo = box.player("Ann"), box.player("Bo")
    for x in (1, 2, 3):
        ann.send("ping", {"x": x, "y": 5, "name": "Bo"})
        box.advance(0.6)
    assert box.game.shown["pings"] is True
    assert bo.messages == [("ping", {"x": x, "y": 5, "name": "Ann"}) for x in (1, 3)]


def test_no_ping_comes_from_out_of_bounds_or_from_the_lobby(box):
    ann, idler = box.player("Ann"), box.player("Bo", enter=False)
    for place in ({"x": -1, "y": 5}, {"x": 5, "y": 1e9}, {"x": 5}):
        ann.send("ping", place)
    idler.send("ping", {"x": 5, "y": 5})
    assert (len(ann.refusals), ann.messages) == (3, [])


def test_a_game_that_extends_holdout_has_its_lobby(tmp_path):
    (tmp_path / "game.toml").write_text('extends = "holdout"\noptions.difficulty.choices = ["normal", "odd"]')
    box = Sandbox(tmp_path, options={"difficulty": "odd"})
    ann = playing(box, "scout")
    box.advance(4.1)
    assert (ann.max_hp, len(box.state["horde"]), box.errors) == (70, 7, [])
