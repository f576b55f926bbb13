import gc
import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings
from xdist.scheduler import LoadFileScheduling

from tests.support.live import LiveStack, require_broker
from tests.support.postgres import Postgres

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

for name in [name for name in os.environ if name.startswith("REZHORDE_")]:
    del os.environ[name]


@pytest.fixture(scope="module", params=["embedded", "mosquitto"])
def broker(request):
    require_broker(request.param)
    return request.param


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def small_disk(tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk")
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]).returncode:
        pytest.skip("this user cannot mount a small disk")
    yield disk
    subprocess.run(["umount", "-l", disk], check=True)


@pytest.fixture
def launch(tmp_path):
    """Starts `rezhorde up` with the given flags, and stops it after the test."""
    stacks = []

    def start(*flags, **options):
        stacks.append(LiveStack(tmp_path / "data", *flags, **options))
        return stacks[-1].start()

    yield start
    for stack in stacks:
        stack.stop()


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is collected lasts the whole run, so the garbage collector need never go through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(5000, 20, 20)
        gc.enable()


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left with one at the end. The kills then fill the gaps."""
    first = ("test_install.py", "test_trouble.py", "test_faults.py", "test_runs.py", "test_phones.py")
    folders = {"hud_client": 0, "stack": 1, "cluster": 1, "hosting": 1, "released": 1, "soak": 1, "kills": 3}
    items.sort(key=lambda item: (item.path.name not in first, folders.get(item.path.parent.name, 2)))


class _KillsApart(LoadFileScheduling):
    """A file's tests share their set-up, and so one worker. The kills share none, and mostly wait."""

    def _split_scope(self, nodeid):
        return nodeid if nodeid.startswith("tests/kills/") else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return _KillsApart(config, log) if config.getoption("dist") == "loadfile" else None
