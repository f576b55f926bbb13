"""The table of cases that the TypeScript library passes too."""

import json
from pathlib import Path

import pytest

from rezhorde.hud_client.sdk.wishes import Wish, Wishes
from rezhorde.protocol import limits
from rezhorde.protocol.wire.messages import Board, Choice, Me, Muster, Refusal, RunState, Summary, View

CASES = json.loads(Path(__file__).with_name("wish_cases.json").read_text())["cases"]
ME, FRIEND = 1, 2


def view_of(epoch=1, state="waiting", run=0, ready=None, choice=None, watching=None, ended_by=None, refusal=None):
    asked = choice and Choice(id=choice, prompt="Which?", options=["This", "That"])
    return View.model_construct(
        epoch=epoch,
        me=Me.model_construct(id=ME, state=RunState(state), run=run),
        muster=None if ready is None else Muster(ready=[ME if ready else FRIEND], starts_in_s=9),
        board=Board(banner=None, counters=[], choice=asked),
        watching=watching,
        refusal=refusal and Refusal(id=refusal, text="No"),
        summary=ended_by and Summary.model_construct(cause=ended_by),
    )


@pytest.mark.parametrize("case", CASES)
def test_wishes(case):
    wishes, now_s = Wishes(), 0.0
    calls = {
        "enter": lambda: wishes.want(Wish.ENTER),
        "leave": lambda: wishes.want(Wish.LEAVE),
        "choose": wishes.choose,
        "watch": wishes.watch,
    }
    for step in CASES[case]:
        match step:
            case {"view": fields}:
                wishes.see(view_of(**fields))
            case {"do": [name, *arguments]}:
                calls[name](*arguments)
            case {"refuses": [name, argument]}:
                with pytest.raises(ValueError, match="should be"):
                    calls[name](argument)
            case {"sends": messages}:
                now_s += limits.WISH_REPEAT_S
                assert wishes.due(now_s) == messages
            case _:
                assert wishes.due(now_s) == step["sends_at_once"]


@pytest.mark.parametrize("option", [-1, float("nan")])
def test_a_position_before_the_first_or_nan_does_nothing(option):
    wishes = Wishes()
    wishes.see(view_of(choice=5))
    wishes.choose(option)
    assert wishes.due(0) == []


@pytest.mark.parametrize("player", ["Bob", -1, 1.5])
def test_only_an_id_can_be_watched(player):
    with pytest.raises(ValueError, match="should be an id"):
        Wishes().watch(player)
