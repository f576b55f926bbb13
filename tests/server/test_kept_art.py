import asyncio

from rezhorde.server.replays.recordings import Part, Recordings
from tests.server.test_replays import FIXTURE, scenes_of
from tests.support.servers import GARAGE

SCENES = scenes_of(FIXTURE)[:1]
A, B, C = (f"{letter * 32}.png" for letter in "abc")
OLD, NEW = "1700000000-00000000", "1700000001-00000000"


async def record(recordings, name, *files, size=1000):
    recordings.sizes.setdefault(name, 0)
    art = {f"/art/{file}": file[0].encode() * size for file in files}
    recordings.write(name, Part("", GARAGE.game.model_copy(), art, SCENES, [], [], []))
    await recordings.settle()


def on_disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def kept(recordings):
    return [file for file in (A, B, C) if recordings.art.path(file)]


async def test_a_file_is_kept_once_until_its_last_recording_goes_even_over_a_restart(tmp_path):
    recordings = Recordings(tmp_path, 10**6)
    await record(recordings, OLD, A, B, size=50_000)
    await record(recordings, NEW, B, size=50_000)
    await record(recordings, NEW, C, size=50_000)
    assert 150_000 < recordings.total_bytes == on_disk(tmp_path) < 200_000

    recordings = Recordings(tmp_path, 140_000)
    assert recordings.art.path(A).read_bytes() == b"a" * 50_000
    await recordings.trim(lambda: asyncio.sleep(0, []))
    assert list(recordings.sizes) == [NEW] and kept(recordings) == [B, C]
    assert recordings.total_bytes == on_disk(tmp_path) < 140_000


async def test_art_whose_recording_was_deleted_by_hand_goes_at_the_next_start(tmp_path):
    recordings = Recordings(tmp_path, 10**6)
    await record(recordings, OLD, A)
    recordings.path(OLD).unlink()
    assert not kept(Recordings(tmp_path, 10**6)) and not on_disk(tmp_path)


async def test_art_that_would_push_out_every_recording_is_not_kept(tmp_path, caplog):
    recordings = Recordings(tmp_path, 100_000)
    await record(recordings, OLD, A, size=50_001)
    await record(recordings, NEW, A, size=50_001)
    assert all(recordings.sizes.values()) and not kept(recordings)
    assert caplog.text.count("over half of --replay-mb") == 1


async def test_saves_during_one_recording_do_not_pile_up_past_that(tmp_path):
    recordings = Recordings(tmp_path, 100_000)
    for file in (A, B, C):
        await record(recordings, OLD, file, size=20_000)
    assert kept(recordings) == [A, B]


async def test_a_file_that_was_deleted_is_not_offered_and_is_kept_anew(tmp_path):
    recordings = Recordings(tmp_path, 10**6)
    await record(recordings, OLD, A)
    recordings.art.path(A).unlink()
    assert not kept(recordings)
    await record(recordings, NEW, A)
    assert kept(recordings) == [A] and recordings.total_bytes == on_disk(tmp_path)
