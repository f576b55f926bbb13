import re
from typing import get_args

import pytest

from rezhorde.protocol.wire.arrays import EventType
from rezhorde.protocol.wire.messages import FromHud
from tests.docs.reference import rewritten
from tests.released.surface import commands
from tests.support.live import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_current_and_its_links_and_flags_exist(page):
    text = page.read_text(encoding="utf-8")
    assert text == rewritten(text), "run `make generate`"
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for name, rest in re.findall(r"(?:^|`)rezhorde ([a-z-]+)([^`\n#]*)", text, re.MULTILINE):
        if name != "is":
            known = {flag for option in commands()[name].params for flag in option.opts} | {"--help"}
            assert set(re.findall(r"--[a-z-]+", rest)) <= known, rest


def test_the_protocol_page_covers_every_message_and_event():
    text = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
    assert all(f"generated: fields {model.__name__} " in text for model in get_args(FromHud))
    assert all(f"| {event.value} | {event.name.lower()} |" in text for event in EventType)
