import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import SEEDS

edits = st.lists(st.tuples(st.integers(0, 255), st.integers(0, 2), st.binary(max_size=2)), max_size=4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
@settings(max_examples=300)
@given(data=st.data())
def test_a_parser_keeps_its_promise_on_damaged_input(target, data):
    sample = bytearray(data.draw(st.sampled_from(SEEDS[target]) | st.binary(max_size=64)))
    for at, cut, insert in data.draw(edits):
        start = at % (len(sample) + 1)
        sample[start : start + cut] = insert
    target(bytes(sample))
