import contextlib

import pytest

from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.postgres import PostgresStore
from rezhorde.server.storage.sqlite import SqliteStore
from tests.support.servers import GARAGE, Server


@pytest.fixture
def store(tmp_path):
    with contextlib.closing(SqliteStore(tmp_path)) as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgres"])
def either_store(request, tmp_path):
    if request.param == "sqlite":
        opened = SqliteStore(tmp_path)
    else:
        opened = PostgresStore(request.getfixturevalue("postgres").new_database())
        opened.migrate()
    with contextlib.closing(opened):
        yield opened


@pytest.fixture
def journal(tmp_path, store):
    return Journal(tmp_path, store)


@pytest.fixture
async def serve(tmp_path, store):
    """Each call is a new server on the same data folder."""
    servers = []

    def start(package=GARAGE):
        servers.append(Server(tmp_path, store, package))
        return servers[-1]

    yield start
    for server in servers:
        for room in server.rooms.open.values():
            room.close()
        await server.recordings.settle()
