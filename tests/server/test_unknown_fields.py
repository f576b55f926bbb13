"""The warning about fields that a route ignores."""

import pytest

from rezhorde import Hud
from rezhorde.hud_client.sdk import hud as sdk
from rezhorde.protocol import http, limits
from tests.support.live import LiveStack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with LiveStack(tmp_path_factory.mktemp("fields"), rezzers=0) as stack:
        yield stack


@pytest.mark.parametrize(
    ("path", "body", "status", "warning"),
    [
        ("/api/join", {"name": "Ann", "rom": "X"}, 200, "'rom' is unknown and was ignored; did you mean 'room'?"),
        ("/api/join", {"nme": "Ann"}, 400, "did you mean 'name'?"),
        ("/api/join", {"name": "Ann", "playr": "x"}, 200, "did you mean 'player'?"),
        ("/api/join?room=X", {"name": "Ann"}, 200, "the query's field 'room'"),
        ("/api/scores?perod=today", None, 200, "did you mean 'period'?"),
        ("/api/game?colour=red", None, 200, "'colour' is unknown and was ignored; choose from room"),
        ("/api/admin/clear", {"all": True}, 200, "the body's field 'all'"),
        ("/api/admin/summary?rooom=X", None, 200, "did you mean 'room'?"),
    ],
)
def test_an_unknown_field_is_named(stack, path, body, status, warning):
    got, reply = stack.request(path, body, {"Authorization": f"Bearer {stack.token}"})
    assert got == status and warning in reply["warning"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/join", {"name": "Ann", "player": "x", "password": "y", "code": None, "encoding": "json"}),
        ("/api/join", {"name": "Ann", "login": "x"}),
        ("/api/game?room=", None),
        ("/api/scores?best=1&period=today&game=field&room=", None),
        ("/api/admin/pause?room=", {"on": False}),
        ("/api/admin/replays?name=Ann&before=1798278765-2aa05be5", None),
        ("/nowhere?room=", None),
    ],
)
def test_known_fields_bring_no_warning(stack, path, body):
    assert "warning" not in stack.request(path, body, {"Authorization": f"Bearer {stack.token}"})[1]


def test_a_warning_stays_short(stack):
    fields = {f"{number}{'x' * 100}": 1 for number in range(limits.HTTP_WARNED_FIELDS + 20)}
    warning = stack.join("Ann", **fields)["warning"]
    assert "20 more unknown fields" in warning and "x" * limits.HTTP_WARNED_CHARS not in warning


async def test_the_sdk_causes_no_warning(stack, monkeypatch):
    replies = []

    async def request(*arguments):
        replies.append(await http.request(*arguments))
        return replies[-1]

    monkeypatch.setattr(sdk, "request", request)
    async with Hud(stack.url, "Ann") as hud:
        await hud.scores()
    assert len(replies) >= 3 and not any("warning" in reply for reply in replies)
