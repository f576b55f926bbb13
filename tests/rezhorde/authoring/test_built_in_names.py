"""Makers could call a game `holdout` before one was built in."""

import pytest

from rezhorde.authoring.game_file import built_in_path, load_game
from rezhorde.authoring.packages import load_package
from tests.support.live import LiveStack

OWN = 'extends = "field"\nname = "{name}"\ncap = 7\n'


def write_own(folder, place, name="own"):
    (folder / place).parent.mkdir(exist_ok=True)
    (folder / place).write_text(OWN.format(name=name))


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("place", ["holdout", "holdout/game.toml"])
def test_a_makers_own_holdout_wins_in_the_working_folder(tmp_path, place):
    write_own(tmp_path, place)
    assert load_package("holdout").source == str(tmp_path / place)


def test_a_folder_without_a_game_does_not_hide_holdout(tmp_path):
    (tmp_path / "holdout").mkdir()
    assert load_package("holdout").source == "holdout"


def test_the_first_built_in_names_still_win(tmp_path):
    write_own(tmp_path, "nightshift/game.toml")
    assert load_game("nightshift").name == "nightshift"


@pytest.mark.parametrize(("place", "cap"), [("games/holdout", 7), ("holdout", 120)])
def test_extends_looks_for_a_makers_own_holdout_only_beside_the_file(tmp_path, place, cap):
    (tmp_path / "games").mkdir()
    write_own(tmp_path, place)
    (tmp_path / "games/child.toml").write_text('extends = "holdout"')
    assert load_game("games/child.toml").cap == cap


def test_a_built_in_game_is_known_by_its_name_wherever_it_is_installed():
    assert load_package(built_in_path("holdout")).source == "holdout"


@pytest.mark.parametrize(
    ("main", "more", "cap"), [("garage", (), 120), ("holdout", (), 7), ("garage", ("--offer", "holdout"), 7)]
)
def test_a_server_offers_a_makers_own_holdout_only_if_it_is_named(tmp_path, main, more, cap):
    write_own(tmp_path, "holdout/game.toml", name="holdout")
    with LiveStack(tmp_path / "data", *more, game=main, rezzers=0, cwd=tmp_path) as stack:
        room = stack.admin("rooms", game="holdout")["room"]
        assert stack.request(f"/api/game?room={room}")[1]["cap"] == cap
