"""Coverage-guided fuzzing: python -m tests.fuzz TARGET [libFuzzer flags]. The Makefile lists the targets."""

import random
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

from tests.fuzz.mutations import with_odd_value

with atheris.instrument_imports(include=["rezhorde", "PIL", "tinytag"]):
    from tests.fuzz.catalogue import SEEDS


def mutate(data, most_bytes, seed):
    draw = random.Random(seed)
    changed = with_odd_value(data, draw) if draw.random() < 0.5 else data
    return atheris.Mutate(data, most_bytes) if changed == data else changed[:most_bytes]


warnings.simplefilter("error", RuntimeWarning)
target = {target.__name__: target for target in SEEDS}[sys.argv[1]]
corpus = Path(tempfile.mkdtemp(prefix="rezhorde-fuzz-"))
for number, seed in enumerate(SEEDS[target]):
    (corpus / str(number)).write_bytes(seed)
longest = max(2048, 2 * max(map(len, SEEDS[target])))
# Memory grows by some kilobytes a run under atheris, though not without it, so the default limit is too low.
flags = [f"-artifact_prefix={corpus}/", f"-max_len={longest}", "-rss_limit_mb=8192", "-timeout=60"]
atheris.Setup([sys.argv[0], str(corpus), *flags, *sys.argv[2:]], target, custom_mutator=mutate)
atheris.Fuzz()
