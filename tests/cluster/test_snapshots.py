import pytest
import zstandard

from rezhorde.server.cluster.snapshots import StoredSnapshots
from rezhorde.server.storage.snapshots import Header, content_of

WHOLE = zstandard.compress(content_of(Header(game="garage", taken_at=1, resumes=0, recordings={}), b"core"))
CLAIMING_EXABYTES = bytes.fromhex("28b52ffdd001000000000000202ffd3103310300")


@pytest.mark.parametrize("stored", [CLAIMING_EXABYTES, WHOLE[:-1]], ids=["a wrong size", "cut short"])
def test_a_damaged_snapshot_is_set_aside(stored, caplog):
    assert StoredSnapshots(None, "", WHOLE).load("garage").data == b"core"
    assert StoredSnapshots(None, "", stored).load("garage") is None
    assert "is set aside" in caplog.text
