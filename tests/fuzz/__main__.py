"""Coverage-guided fuzzing: python -m tests.fuzz mqtt_packets|packed_arrays|messages [libFuzzer flags]."""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rezhorde"]):
    from tests.fuzz import targets

warnings.simplefilter("error", RuntimeWarning)
target = getattr(targets, sys.argv[1])
corpus = Path(tempfile.mkdtemp(prefix="rezhorde-fuzz-"))
for number, seed in enumerate(targets.SEEDS[target]):
    (corpus / str(number)).write_bytes(seed)
# Memory grows by some kilobytes a run under atheris, though not without it, so the default limit is too low.
atheris.Setup(
    [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}/", "-max_len=2048", "-rss_limit_mb=6144", *sys.argv[2:]],
    target,
)
atheris.Fuzz()
