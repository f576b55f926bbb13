"""Choices and counters."""

import pytest

from rezhorde.protocol import limits
from tests.support.boxes import box_with, counters

ANSWERS = """
@script.on("choice")
def note(game, event):
    game.state.setdefault("answers", []).append([event.prompt, event.index])
"""


@pytest.fixture
def box(tmp_path):
    return box_with(tmp_path, "", ANSWERS)


def test_choices_are_asked_one_after_another(box):
    ann = box.player("Ann")
    box.game.choose(ann, "First?", ["this", "that"])
    box.game.choose(ann, "Second?", ["this", "another"])
    ann.choose("that")
    ann.choose("this")
    assert (box.state["answers"], ann.board.choice) == ([["First?", 1], ["Second?", 0]], None)


def test_asking_an_open_choice_again_gives_it_the_new_prompt_with_a_warning(box):
    ann = box.player("Ann")
    for coins in range(20):
        box.game.choose(ann, f"{coins} coins", ["buy"])
    ann.choose("buy")
    (warning,) = box.warnings
    assert (box.state["answers"], ann.board.choice, box.errors) == ([["19 coins", 0]], None, [])
    assert "test_board.py:" in warning and "still open" in warning


def test_no_options_withdraws_every_open_choice(box):
    ann = box.player("Ann")
    for options in (["old"], ["older"], [], ["new"]):
        box.game.choose(ann, "Which?", options)
    ann.choose("new")
    assert ann.board.choice is None


def test_a_choice_beyond_the_limit_is_refused_and_the_others_stay(box):
    ann = box.player("Ann")
    for number in range(limits.SCRIPT_CHOICES + 1):
        box.game.choose(ann, "Which?", [str(number)])
    while ann.board.choice:
        ann.choose(0)
    (error,) = box.errors
    assert len(box.state["answers"]) == limits.SCRIPT_CHOICES and "was not asked" in error


def test_options_that_are_cut_to_the_same_words_differ_by_index(box):
    ann = box.player("Ann")
    box.game.choose(ann, "Which?", ["x" * 90 + "a", "x" * 90 + "b"])
    ann.choose(1)
    assert box.state["answers"] == [["Which?", 1]]


def test_a_counter_for_one_player_is_theirs_alone_and_hides_a_shared_one(box):
    ann, bob = box.player("Ann"), box.player("Bob")
    box.game.counter("Keys", 0)
    box.game.counter("Keys", 2, to=ann)
    box.game.counter("Coins", 5, to=ann)
    assert (counters(ann), counters(bob)) == ({"Keys": 2, "Coins": 5}, {"Keys": 0})
    box.game.counter("Keys", None, to=ann)
    assert counters(ann) == {"Keys": 0, "Coins": 5}


@pytest.mark.parametrize("shared", [True, False])
def test_a_players_own_counters_and_the_shared_ones_have_one_limit(box, shared):
    ann = box.player("Ann")
    for number in range(limits.SCRIPT_COUNTERS):
        box.game.counter(str(number), 1, to=ann if number % 2 else None)
    with pytest.raises(ValueError, match="counters show at once"):
        box.game.counter("more", 1, to=None if shared else ann)
