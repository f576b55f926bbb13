"""A game's art over HTTP, while its files change."""

import asyncio
import urllib.request

from rezhorde import Hud
from tests.support.art import write_picture, write_sound
from tests.support.boxes import write_package
from tests.support.live import LiveStack, eventually


def fetch(stack, path):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(stack.url + path) as reply:
        assert "immutable" in reply.headers["Cache-Control"] and reply.headers["X-Content-Type-Options"] == "nosniff"
        return reply.headers["Content-Type"], reply.read()


def art_of(stack):
    return stack.request("/api/game")[1]["art"]


def recorded_art(stack):
    replays = stack.try_admin("replays")[1]["replays"]
    ended = [one["id"] for one in replays if not one["live"]]
    return ended and stack.request(f"/api/replays/{ended[0]}")[1]["game"]["art"]


async def test_art_is_served_by_its_hash_follows_saves_and_stays_with_a_replay(tmp_path):
    red = write_picture(tmp_path / "hero.png").read_bytes()
    bang = write_sound(tmp_path / "bang.wav", 30).read_bytes()
    game = write_package(tmp_path, 'player.look.image = "hero.png"\ngun.sound = "bang.wav"')
    with LiveStack(tmp_path / "data", "--watch", game=game) as stack:
        first = art_of(stack)
        assert fetch(stack, first["hero.png"]) == ("image/png", red)
        assert fetch(stack, first["bang.wav"]) == ("audio/wav", bang)
        for path in ("/art/hero.png", "/art/game.toml", f"/art/{'0' * 32}.png", first["hero.png"][:-3] + "jpg"):
            assert stack.request(path)[0] == 404 and stack.headers["Cache-Control"] == "no-cache"

        async with Hud(stack.url, "Ann") as hud:
            await hud.enter()
            await asyncio.to_thread(stack.await_game_time, 1.5)
            await hud.leave()
        assert eventually(lambda: recorded_art(stack)) == first

        blue = write_picture(tmp_path / "hero.png", color="blue").read_bytes()
        eventually(lambda: art_of(stack) != first)
        assert fetch(stack, art_of(stack)["hero.png"]) == ("image/png", blue)
        assert fetch(stack, first["hero.png"]) == ("image/png", red)
