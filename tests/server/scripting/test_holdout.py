import math
from collections import Counter

import pytest

from rezhorde import Sandbox
from rezhorde.authoring.game_file import load_game
from tests.support.boxes import counters

BY_THE_CANTEEN_DOOR, BY_THE_SHOTGUN, BY_THE_GENERATOR = (23, 28.5), (18, 22.5), (31, 16)
BY_THE_HALLS_MOUNT, BY_A_WINDOW, BY_THE_LATHE, BY_THE_TONIC = (31, 32), (25.5, 35), (31, 18), (8, 23)


@pytest.fixture
def box():
    box = Sandbox("holdout")
    yield box
    assert box.errors + box.warnings == []


def rich(box):
    player = box.player("Ann")
    player.data["cash"] = 10_000
    return player


def use_at(box, player, place):
    box.game.move(player, *place)
    player.use()


def props(box, kind):
    return [prop for prop in box.props if prop.kind == kind]


def finish_round(box, number):
    box.advance(4.1)
    box.state.update(round=number, horde=[])
    box.advance(0.5)


def test_every_prompt_names_the_price_that_is_charged():
    game = load_game("holdout")
    for prop in game.map.props:
        if prompt := prop.use or game.props[prop.kind].use:
            assert prompt.endswith(f": ${prop.data['price']}")


def test_a_kill_earns_points_and_as_much_cash(box):
    ann = box.player("Ann")
    box.game.hurt(box.spawn("zombie", 25, 23), 500, by=ann)
    box.advance(0.05)
    assert (ann.points, counters(ann)["Cash"]) == (30, 30)


def test_a_door_stays_shut_for_whoever_cannot_pay(box):
    ann = box.player("Ann")
    ann.data["cash"] = 499
    use_at(box, ann, BY_THE_CANTEEN_DOOR)
    assert (len(props(box, "door")), ann.data["cash"], ann.board.banner) == (5, 499, "You need $1 more")


def test_a_door_costs_cash_and_no_points(box):
    ann = rich(box)
    box.game.award(ann, 700)
    use_at(box, ann, BY_THE_CANTEEN_DOOR)
    assert (len(props(box, "door")), ann.data["cash"], ann.points) == (4, 9500, 700)


def test_a_door_opens_the_pads_of_the_room_behind_it(box):
    def yards_used():
        monsters = [box.game.spawn("zombie") for _ in range(16)]
        box.advance(0.5)
        return {
            "canteen" if m.x < 21 and m.y > 21 else "hall" if m.x < 40 and m.y > 37 else "?" for m in monsters if m.x
        }

    ann = rich(box)
    assert yards_used() == {"hall"}
    use_at(box, ann, BY_THE_CANTEEN_DOOR)
    assert yards_used() - {"hall"} == {"canteen"}


def test_a_weapon_on_a_wall_is_sold_once(box):
    ann = rich(box)
    use_at(box, ann, BY_THE_SHOTGUN)
    ann.use()
    assert (ann.weapon, ann.data["cash"]) == ("shotgun", 9500)


def test_a_zombie_tears_the_boards_down_and_comes_in(box):
    box.player("Ann", 25.5, 30)
    zombie = box.spawn("zombie", 25.5, 39)
    box.advance(6)
    assert zombie.y > 36
    box.advance(7)
    assert props(box, "boards")[0].broken and zombie.y < 36


def test_a_zombie_at_the_boards_stands_where_it_can_be_shot(box):
    ann = box.player("Ann", 36.5, 31)
    zombie = box.spawn("zombie", 32.5, 37.5)
    box.advance(6)
    assert box.game.near(ann.x, ann.y, 10, in_sight=True) == [zombie]


def test_a_broken_window_keeps_players_in(box):
    ann = box.player("Ann", *BY_A_WINDOW)
    box.game.hurt(props(box, "boards")[0], 100)
    ann.input((0, 1))
    box.advance(1)
    assert ann.y < 36


def test_one_press_mends_boards_until_they_are_whole(box):
    ann, boards = box.player("Ann", *BY_A_WINDOW), props(box, "boards")[0]
    box.game.hurt(boards, 40)
    box.advance(0.3)
    ann.use()
    box.advance(2.5)
    assert (boards.hp, ann.prompt, ann.points) == (100, None, 40)


def test_mending_goes_on_when_whole_boards_are_struck_again(box):
    ann, boards = box.player("Ann", *BY_A_WINDOW), props(box, "boards")[0]
    box.game.hurt(boards, 10)
    box.advance(0.3)
    ann.use()
    box.advance(2)
    box.game.hurt(boards, 10)
    box.advance(1)
    assert boards.hp == 100


def test_mending_stops_when_the_mender_walks_away(box):
    ann, boards = box.player("Ann", *BY_A_WINDOW), props(box, "boards")[0]
    box.game.hurt(boards, 40)
    box.advance(0.3)
    ann.use()
    box.game.move(ann, 25.5, 25)
    box.advance(1)
    assert boards.hp == 60


def test_only_so_much_mending_is_paid_in_a_round(box):
    ann = box.player("Ann", *BY_A_WINDOW)
    for _ in range(2):
        box.game.hurt(props(box, "boards")[0], 80)
        box.advance(0.3)
        ann.use()
        box.advance(4.5)
    assert ann.points == 100


@pytest.mark.parametrize("started", [False, True])
def test_the_generator_is_hunted_only_once_it_is_started(box, started):
    ann = rich(box)
    if started:
        use_at(box, ann, BY_THE_GENERATOR)
    box.game.move(ann, 31, 31)
    box.spawn("zombie", 31, 7)
    box.advance(6)
    (generator,) = props(box, "live_generator" if started else "generator")
    assert (generator.hp < generator.max_hp) == started


def test_a_wrecked_generator_can_be_started_again(box):
    ann = rich(box)
    use_at(box, ann, BY_THE_GENERATOR)
    box.game.hurt(props(box, "live_generator")[0], 5000)
    box.advance(0.3)
    assert counters(ann)["Generator"] == "off"
    ann.use()
    assert (len(props(box, "live_generator")), ann.data["cash"]) == (1, 9000)


@pytest.mark.parametrize("place", [BY_THE_HALLS_MOUNT, BY_THE_LATHE, BY_THE_TONIC])
def test_turrets_and_machines_are_not_sold_without_power(box, place):
    ann = rich(box)
    use_at(box, ann, place)
    assert ann.data["cash"] == 10_000 and ann.board.banner.startswith("No power")


def test_each_machine_improves_a_player_once(box):
    ann = rich(box)
    for place in (BY_THE_GENERATOR, BY_THE_LATHE, BY_THE_LATHE, BY_THE_TONIC, BY_THE_TONIC):
        use_at(box, ann, place)
    assert (ann.damage_factor, ann.max_hp, ann.data["cash"]) == (1.5, 150, 7000)


@pytest.fixture
def builder(box):
    ann = rich(box)
    use_at(box, ann, BY_THE_GENERATOR)
    use_at(box, ann, BY_THE_HALLS_MOUNT)
    return ann


def test_a_turrets_kills_are_its_builders(box, builder):
    box.spawn("zombie", 38, 33)
    box.advance(1.5)
    assert builder.points == 30


def test_a_turret_stops_with_the_generator(box, builder):
    box.game.hurt(props(box, "live_generator")[0], 5000)
    zombie = box.spawn("zombie", 38, 33)
    box.advance(1.5)
    assert zombie.hp == zombie.max_hp


def test_a_wrecked_turret_leaves_its_mount(box, builder):
    box.game.hurt(props(box, "turret")[0], 5000)
    box.advance(0.05)
    assert builder.prompt == "Build a turret: $800"


def test_a_grenade_kills_a_group(box):
    ann = box.player("Ann", 24, 23)
    for y in (22, 23, 24.5):
        box.spawn("zombie", 32, y)
    ann.act("grenade")
    box.advance(1)
    assert ann.kills == 3


def test_a_barrel_that_is_shot_kills_those_near_it(box):
    ann = box.player("Ann", 45, 9.5)
    box.spawn("zombie", 53, 12)
    ann.input(aim=0, fire=True)
    box.advance(0.5)
    assert ann.kills == 1


@pytest.mark.parametrize(("move", "end"), [((1, 0), (29, 23)), ((0, 0), (24, 28))])
def test_a_dash_goes_the_way_of_walking_or_else_of_aiming(box, move, end):
    ann = box.player("Ann", 24, 23)
    ann.input(move, aim=math.pi / 2)
    ann.act("dash")
    assert (ann.x, ann.y) == pytest.approx(end, abs=0.35)


def test_a_dash_knocks_zombies_back(box):
    ann, zombie = box.player("Ann", 30, 23), box.spawn("zombie", 28, 23)
    ann.act("dash")
    assert zombie.x == pytest.approx(25)


def test_a_brutes_blow_throws_a_player(box):
    ann = box.player("Ann", 30, 23)
    box.game.hurt(ann, 1, by=box.spawn("brute", 28, 23))
    box.advance(0.05)
    assert ann.x == pytest.approx(33)


def test_wounds_heal_only_after_a_while(box):
    ann = box.player("Ann")
    box.advance(2)
    box.game.hurt(ann, 50)
    box.advance(4.5)
    assert ann.hp == 50
    box.advance(7)
    assert ann.hp == 100


def test_a_friend_revives_the_downed_and_is_paid_once_a_round(box):
    ann, bob = box.player("Ann", 24, 23), box.player("Bob", 26, 23)
    box.advance(4.1)
    for _ in range(2):
        box.game.hurt(ann, 500)
        box.advance(1)
        assert ann.down
        box.advance(1.5)
    assert (ann.down, bob.points) == (False, 100)


def test_a_lone_player_has_one_second_wind(box):
    ann = box.player("Ann")
    box.advance(4.1)
    box.game.hurt(ann, 500)
    assert not ann.down
    box.game.hurt(ann, 500)
    box.advance(0.3)
    assert ann.summary.outcome.text == "The depot fell in round 1 of 8"


@pytest.mark.parametrize("count", [1, 3])
def test_calls_bring_a_rounds_share_for_each_player_and_no_more(box, count):
    players = [box.player(f"P{number}") for number in range(count)]
    box.state["round"] = 3
    brought = Counter()
    for _ in range(12):
        box.advance(4.1)
        for player in players:
            player.call()
            for monster in box.monsters:
                brought[monster.kind] += 1
                box.game.hurt(monster, 1e6)
            box.advance(0.05)
    assert brought == {"zombie": 12 * count, "sprinter": 4 * count, "bloater": 2 * count, "slab_warden": count}


def test_a_round_lasts_while_a_zombie_stands(box):
    box.player("Ann")
    zombie = box.spawn("zombie", 10, 8)
    box.advance(4.1)
    box.state["horde"] = ["zombie"]
    box.advance(2)
    assert not box.state["resting"]
    box.hit(zombie, 1000)
    box.advance(0.3)
    assert box.state["resting"]


def test_a_break_lifts_the_downed_and_shares_out_the_teams_cash(box):
    ann, _ = box.player("Ann", 24, 23), box.player("Bob", 36, 23)
    box.game.hurt(ann, 500)
    finish_round(box, 1)
    assert (ann.down, ann.points, ann.data["cash"]) == (False, 100, 300)


def test_the_game_is_won_if_the_generator_runs_after_the_last_round(box):
    ann = rich(box)
    ann.data["held"] = 7
    finish_round(box, 8)
    latecomer = box.player("Bo")
    use_at(box, ann, BY_THE_GENERATOR)
    box.advance(0.3)
    assert (ann.summary.won, ann.points, latecomer.points) == (True, 2100, 0)


def test_the_game_is_lost_if_the_generator_stays_off(box):
    ann = box.player("Ann")
    finish_round(box, 8)
    box.advance(12)
    assert ann.summary.won is False


def test_stepping_out_does_not_shrink_the_horde_nor_coming_back_grow_it(box):
    _, bo = box.player("Ann"), box.player("Bo")
    bo.leave()
    box.advance(4.5)
    for _ in range(2):
        bo.enter(), box.advance(0.25), bo.leave()
    assert counters(box._players[0])["Zombies"] == 14


def test_a_player_comes_back_where_they_left(box):
    _, bo = box.player("Ann"), box.player("Bo", *BY_THE_GENERATOR)
    box.advance(0.5)
    bo.leave(), bo.enter()
    assert (bo.x, bo.y) == BY_THE_GENERATOR


def test_a_monster_that_goes_without_dying_is_brought_again(box):
    ann = box.player("Ann")
    box.advance(4.1)
    box.state["horde"] = ["brute"]
    ann.call()
    box.advance(3.3)
    assert ann.call().reason == "quiet"
    box.game.remove(box.monsters[0])
    box.advance(3.3)
    ann.call()
    assert ([monster.kind for monster in box.monsters], box.state["resting"]) == (["brute"], False)
