"""Keeps what a release offers: on its commit, run `python -m tests.released.record COMMIT`."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import msgpack

from tests.docs.reference import SENT
from tests.released.surface import declared, served
from tests.support.live import ROOT, LiveStack, brisk_game, eventually, run
from tests.support.plain import Player


def write(path, data):
    path.write_text(json.dumps(data, indent=1, sort_keys=True, ensure_ascii=False) + "\n", encoding="utf-8")


def record_data_folder(folder, scratch):
    stack = LiveStack(scratch / "data", env={"REZHORDE_ADMIN_TOKEN": ""}).start()
    with Player(stack, "Zoë") as player:
        player.enter().call()
        eventually(lambda: player.me()["run_s"] > 1)
        player.send(t="leave")
        scores = eventually(stack.scores)
    stack.stop()
    shutil.copytree(stack.data, folder / "data", ignore=shutil.ignore_patterns("*.pid", "*.lock"))
    write(folder / "data.json", {"player": player.login, "password": player.ticket["password"], "scores": scores})


def main(release):
    folder = Path(__file__).with_name(release)
    shutil.copytree(ROOT / "examples/crypt", folder / "crypt", dirs_exist_ok=True)
    for example in ("bot.py", "node/client.mjs"):
        shutil.copy(ROOT / "examples" / example, folder)
    write(folder / "declared.json", declared())
    write(folder / "sent.json", {name: msgpack.packb(message).hex() for name, message in SENT.items()})
    write(folder / "crypt-map.json", json.loads(run("check", folder / "crypt", "--print-game").stdout)["map"])
    run("load", "spawn", "--local", "--duration", 2, "--warmup", 1, "--json", folder / "load-result.json")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run("init", scratch / "starter")
        shutil.copy(scratch / "starter/game.toml", folder / "starter.toml")
        stack = LiveStack(scratch / "served", game=brisk_game(scratch)).start()
        write(folder / "served.json", served(stack))
        stack.stop()
        record_data_folder(folder, scratch)


if __name__ == "__main__":
    main(sys.argv[1])
