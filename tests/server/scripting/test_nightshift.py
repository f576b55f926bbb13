from rezhorde import Sandbox


def test_a_friend_who_stands_by_revives_the_downed():
    box = Sandbox("nightshift")
    ann, bob = box.player("Ann", 20, 24), box.player("Bob", 30, 24)
    box.game.hurt(ann, 500)
    box.advance(3)
    assert ann.down
    bob.input((-1, 0))
    box.advance(1.4)
    bob.input()
    box.advance(2.5)
    assert (ann.down, bob.points, box.errors) == (False, 75, [])


def test_the_yard_is_lost_when_all_are_down():
    box = Sandbox("nightshift")
    players = [box.player("Ann"), box.player("Bob")]
    for player in players:
        box.game.hurt(player, 500)
    box.advance(1)
    assert [player.summary.won for player in players] == [False, False]


def test_a_splitter_splits_and_a_healer_heals():
    box = Sandbox("nightshift")
    box.player("Ann", 5, 10)
    box.hit(box.spawn("splitter", 60, 30), 500)
    assert [monster.kind for monster in box.monsters] == ["mite"] * 3
    walker = box.spawn("walker", 64, 30)
    box.spawn("healer", 66, 30)
    box.hit(walker, 20)
    box.advance(1)
    assert walker.hp == 26


def test_stress_peaks_and_then_calls_bring_nothing_for_a_while():
    box = Sandbox("nightshift")
    ann = box.player("Ann")
    box.game.hurt(ann, 70)
    box.advance(1)
    assert box.state["tension"] == "peak"
    box.advance(6)
    assert not ann.call().monsters
    box.advance(8)
    assert ann.call().monsters


def test_five_rounds_with_choices_lead_to_a_boss_whose_last_phase_wins():
    box = Sandbox("nightshift")
    ann = box.player("Ann")
    for _ in range(5):
        box.game.cancel("begin_break")
        box.game.after(0, "begin_break")
        box.advance(0.1)
        ann.choose(0)
        box.advance(15.1)
    assert ann.weapon == "shotgun"
    for phase in ("foreman", "foreman_hurling", "foreman_raging"):
        (boss,) = (monster for monster in box.monsters if monster.kind == phase)
        box.hit(boss, 5000)
    assert ann.summary.won and ann.summary.points == 3500 and not box.errors
