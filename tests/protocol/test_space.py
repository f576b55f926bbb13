import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rezhorde.authoring.game_file import load_game
from rezhorde.protocol.game.maps import Map
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.neighbours import nearest, pairs
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.space.stride import Stride
from rezhorde.protocol.space.walls import BODY_RADIUS_M, Floor
from rezhorde.protocol.wire.messages import PropNews
from rezhorde.protocol.wire.topics import matches

VECTORS = json.loads(Path(__file__).with_name("movement_vectors.json").read_text())
GARAGE = Floor(load_game("garage").map)
STRIDE = Stride(GARAGE)


def each_of(table):
    return pytest.mark.parametrize("case", VECTORS[table], ids=lambda case: case["what"])


def props_of(case):
    tables = VECTORS["game"] | {"map": VECTORS["game"]["map"] | {"pad_grid_m": 10}}
    props = Props(Game.model_validate(load_game("field").model_dump() | tables))
    opened = [prop.model_copy(update={"solid": False}) for prop in props if prop.id in case["opened"]]
    props.take(PropNews(since=0, revision=1, changed=opened, emptied=[]))
    return props


@each_of("cases")
def test_movement_matches_the_vectors_that_the_browser_passes(case):
    plan = VECTORS["floor"]
    floor = Floor(Map(width_m=plan["width_m"], height_m=plan["height_m"], walls=plan["solids"], pad_grid_m=10))
    (end,) = floor.move(np.array([complex(*case["at"])]), np.array([complex(*case["step"])]))
    assert abs(end - complex(*case["end"])) < 1e-9 and plan["body_radius_m"] == BODY_RADIUS_M
    assert Stride(floor).move(complex(*case["at"]), complex(*case["step"])) == end


@each_of("prop_cases")
def test_props_stop_a_player_as_in_the_browser(case):
    end = Stride(props_of(case).floor("players")).move(complex(*case["at"]), complex(*case["step"]))
    assert end == pytest.approx(complex(*case["end"]), abs=1e-9)


@each_of("pushes")
def test_a_push_ends_where_it_does_in_the_browser(case):
    end = Stride(props_of(case).floor("players")).push(complex(*case["at"]), complex(*case["step"]))
    assert end == pytest.approx(complex(*case["end"]), abs=1e-9)


@each_of("uses")
def test_use_takes_the_prop_whose_prompt_the_browser_shows(case):
    usable = props_of(case).usable_from(complex(*case["at"]))
    assert (usable and usable.id) == case["usable"]


@given(seed=st.integers(0, 1 << 32))
def test_no_walk_ends_in_a_wall_and_one_body_moves_as_in_a_crowd(seed):
    draw = np.random.default_rng(seed)
    at = draw.uniform(0, 120, 50) + 1j * draw.uniform(0, 80, 50)
    at = at[GARAGE.free(at)]
    for _ in range(10):
        steps = draw.normal(0, 3, len(at)) + 1j * draw.normal(0, 3, len(at))
        one_by_one = list(map(STRIDE.move, at.tolist(), steps.tolist()))
        at = GARAGE.move(at, steps)
        assert GARAGE.free(at).all() and at.tolist() == one_by_one


@given(
    seed=st.integers(0, 1 << 32), side=st.sampled_from([12, 400, 4000]), radius=st.sampled_from([0, 0.5, 5, 40, 200])
)
def test_the_strip_search_finds_what_brute_force_finds(seed, side, radius):
    draw = np.random.default_rng(seed)
    # Whole metres put many pairs exactly on the limit.
    at, among = (
        draw.integers(0, side + 1, count) + 1j * draw.integers(0, side + 1, count)
        for count in (60, 300 if seed % 2 else 30)
    )
    gaps = np.abs(at[:, None] - among)
    first, second, _ = pairs(at, among, radius)
    assert sorted(zip(first, second, strict=True)) == list(zip(*np.nonzero(gaps <= radius), strict=True))
    assert (np.diff(first) >= 0).all()
    index, least = nearest(at, among, radius)
    found = gaps.min(axis=1) <= radius
    assert (np.isfinite(least) == found).all() and (gaps[np.arange(60), index] == gaps.min(axis=1))[found].all()


@pytest.mark.parametrize(
    ("topic_filter", "topic", "matched"),
    [
        ("a/#", "a", True),
        ("a/#", "a/b/c", True),
        ("a/+", "a/", True),
        ("a/+", "a", False),
        ("+", "/a", False),
        ("#", "$SYS/a", False),
        ("a/b/#", "a", False),
    ],
)
def test_filters_match_as_the_standard_says(topic_filter, topic, matched):
    assert matches(topic_filter, topic) == matched
