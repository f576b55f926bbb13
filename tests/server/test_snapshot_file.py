import errno
import time
from pathlib import Path

import pytest

from rezhorde.server.storage import snapshots
from rezhorde.server.storage.snapshots import SnapshotFile


def damage(folder, patch):
    path = folder / "snapshots/main"
    path.write_bytes(path.read_bytes().replace(b"fight", b"fright"))


SPOILERS = {
    "damaged": damage,
    "another version": lambda folder, patch: patch.setattr(snapshots, "_version", lambda: "next"),
    "60 s old": lambda folder, patch: patch.setattr(time, "time", lambda now=time.time: now() + 61),
}


@pytest.mark.parametrize("why", [*SPOILERS, "another game"])
async def test_an_unfit_snapshot_is_set_aside_with_one_line(tmp_path, monkeypatch, caplog, why):
    await SnapshotFile(tmp_path).write([b"fight"], "garage", {})
    assert SnapshotFile(tmp_path).load("garage").data == b"fight"
    SPOILERS.get(why, lambda *_: None)(tmp_path, monkeypatch)
    for _ in range(2):
        assert SnapshotFile(tmp_path).load("crypt" if why == "another game" else "garage") is None
    assert [why in line for line in caplog.messages] == [True]


async def test_a_snapshot_that_keeps_killing_the_server_is_given_up(tmp_path, caplog):
    lives = 0
    file = SnapshotFile(tmp_path)
    while lives < 9 and (not lives or file.load("garage")):
        await file.write([b"fight"], "garage", {})
        file, lives = SnapshotFile(tmp_path), lives + 1
    assert lives == 4 and "keeps dying" in caplog.text


async def test_a_full_disk_costs_the_snapshot_and_leaves_no_stale_one(tmp_path, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = SnapshotFile(tmp_path)
    await file.write([b"old"], "garage", {})
    monkeypatch.setattr(Path, "replace", full)
    await file.write([b"new"], "garage", {}), await file.write([b"newer"], "garage", {})
    assert len(caplog.messages) == 1 and list((tmp_path / "snapshots").iterdir()) == []
