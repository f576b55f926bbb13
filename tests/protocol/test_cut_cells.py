import random

import numpy as np
import pytest

from rezhorde.protocol.game.maps import Map
from rezhorde.protocol.space.cells import NOWHERE, Cells
from rezhorde.protocol.space.cut_cells import CutCells
from rezhorde.protocol.space.walls import Floor

SLOTS = 40


def a_box(draw):
    x, y = draw.randrange(-2, 60) / 2, draw.randrange(-2, 60) / 2
    long, short = draw.uniform(1, 14), draw.choice([0.2, 1, 2])
    return (x, y, x + long, y + short) if draw.random() < 0.5 else (x, y, x + short, y + long)


def a_plan(draw):
    walls = [
        {"x": x, "y": y, "w": right - x, "h": bottom - y} for x, y, right, bottom in (a_box(draw) for _ in range(6))
    ]
    return Map(width_m=30, height_m=30, walls=walls, pad_grid_m=10)


@pytest.mark.parametrize("seed", range(6))
def test_cells_that_follow_changes_join_the_same_places_as_cells_cut_afresh(seed):
    draw = random.Random(seed)
    plan, edges, tolls_m = a_plan(draw), np.zeros((SLOTS, 4)), np.zeros(SLOTS)
    cells = CutCells(Floor(plan), SLOTS)
    places = np.array([complex(draw.uniform(0, 30), draw.uniform(0, 30)) for _ in range(300)])
    for _ in range(25):
        edges, tolls_m = edges.copy(), tolls_m.copy()
        for slot in draw.sample(range(SLOTS), 4):
            edges[slot], tolls_m[slot] = a_box(draw), draw.choice([0, 20, np.inf])
        cells.follow(edges, tolls_m)
        followed, fresh = cells.area_at(places), Cells(Floor(plan, edges[np.isinf(tolls_m)])).area_at(places)
        assert np.array_equal(followed == NOWHERE, fresh == NOWHERE)
        assert np.array_equal(followed[:, None] == followed, fresh[:, None] == fresh)
        open_floor = followed != NOWHERE
        behind_a_barrier = ~Floor(plan, edges[tolls_m > 0]).free(places)
        assert np.array_equal((cells.barrier[cells.at(places)] != NOWHERE)[open_floor], behind_a_barrier[open_floor])


def test_a_prop_that_keeps_moving_leaves_no_cells_behind():
    cells = CutCells(Floor(Map(width_m=30, height_m=30, pad_grid_m=10)), 1)
    at_first = len(cells)
    for step in range(500):
        cells.follow(np.array([[1, 1, 2, 2]]) + step / 20, np.array([np.inf]))
    assert len(cells) < at_first + 20
