import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.catalogue import ANSWERING, SEEDS
from tests.fuzz.mutations import with_odd_value
from tests.support.live import ROOT

edits = st.lists(st.tuples(st.integers(0, 255), st.integers(0, 2), st.binary(max_size=2)), max_size=4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
@settings(max_examples=150)
@given(data=st.data())
def test_a_parser_keeps_its_promise_on_damaged_input(target, data):
    sample = bytearray(data.draw(st.sampled_from(SEEDS[target]) | st.binary(max_size=64)))
    for at, cut, insert in data.draw(edits):
        start = at % (len(sample) + 1)
        sample[start : start + cut] = insert
    target(bytes(sample))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
def test_a_parser_keeps_its_promise_on_odd_values(target):
    draw = random.Random(1)
    for _ in range(50):
        target(with_odd_value(draw.choice(SEEDS[target]), draw))


@pytest.mark.parametrize("target", ANSWERING, ids=lambda target: target.__name__)
def test_every_seed_is_accepted_and_rubbish_is_not(target):
    assert [seed for seed in SEEDS[target] if not target(seed)] == []
    assert not target(b"\xc1 rubbish")


def test_make_fuzz_runs_every_target():
    listed = re.search(r"^FUZZ \?=((?:.*\\\n)*.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    assert sorted(re.findall(r"\w+", listed)) == sorted(target.__name__ for target in SEEDS)
