"""Every target, with its seeds. Each takes any bytes, and raises only if it has found a fault."""

from tests.fuzz import kept_data, makers_files, news, requests, targets

ANSWERING = makers_files.SEEDS | kept_data.SEEDS | news.SEEDS | requests.SEEDS
"""These give whether their input was accepted."""
SEEDS = targets.SEEDS | ANSWERING
