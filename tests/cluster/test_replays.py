import asyncio
import itertools
import json
import shutil
from pathlib import Path

from rezhorde import Hud
from rezhorde.server.importing import import_folder
from tests.support.art import write_picture
from tests.support.boxes import write_package
from tests.support.cluster import Cluster
from tests.support.live import until

RELEASED = Path(__file__).parents[1] / "released/b447777"
RECORDING, KEPT = "1798278765-2aa05be5", f"{'a' * 32}.png"


async def test_nodes_share_an_import_their_art_and_a_fight_that_moved(tmp_path, postgres, database):
    imported = shutil.copytree(RELEASED / "data", tmp_path / "data")
    (imported / "replays/art").mkdir()
    (imported / "replays/art" / KEPT).write_text("kept")
    (imported / f"replays/{RECORDING}.art").write_text(KEPT)
    await asyncio.to_thread(import_folder, imported, database)
    picture = write_picture(tmp_path / "hero.png").read_bytes()
    with Cluster(tmp_path, database, game=write_package(tmp_path, 'player.look.image = "hero.png"')) as cluster:
        await asyncio.to_thread(cluster.start, 2)
        owner = cluster.owner(None)
        other = cluster.other_than(owner)
        old = json.loads((RELEASED / "data.json").read_text())
        assert other.join("Zoë", player=old["player"], password=old["password"])["player"] == old["player"]
        assert other.request(f"/api/replays/{RECORDING}")[1]["entries"][0]["name"] == "Zoë"
        assert other.request(f"/art/{KEPT}") == (200, "kept")
        await until(lambda: (picture,) in postgres.query(database, "SELECT content FROM art"))

        async with Hud(other.url, "Quill") as hud:
            await hud.enter()
            (listed,) = await until(lambda: other.try_admin("replays?name=quill")[1]["replays"])
            path = f"/api/replays/{listed['id']}"
            assert listed["live"] and [node.request(path)[0] for node in (owner, other)] == [409, 409]
            await asyncio.to_thread(cluster.stop, owner)
            assert other.request(path)[0] == 409
            moved_s = hud.view.me.run_s
            await until(lambda: hud.view.me.run_s > moved_s + 0.5)
            await hud.leave()

        await until(lambda: other.request(path)[0] == 200)
        parts = other.request(path)[1]["parts"]
        (score,) = await until(lambda: [row for row in other.scores() if row["name"] == "Quill"])
        assert listed["id"] in score["replay"] and parts[-1][1] - parts[0][0] >= score["survived_s"] - 0.2
        assert all(0 <= after[0] - before[1] < 0.2 for before, after in itertools.pairwise(parts))
