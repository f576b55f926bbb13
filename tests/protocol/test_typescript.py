from rezhorde.protocol.wire.typescript import module
from tests.support.live import ROOT


def test_the_generated_typescript_is_current():
    assert (ROOT / "hud_client/web/src/lib/generated.ts").read_text(encoding="utf-8") == module(), "run `make generate`"
