import pytest

from tests.support.boxes import write_package
from tests.support.cluster import Cluster

GAME = """
name = "purse"
player.health = 1e6
rules.max_players = 2
"""
SCRIPT = """
    @script.message("earn")
    def earn(game, event):
        event.player.profile["coins"] = event.player.profile.get("coins", 0) + 1
        game.tell("coins", event.player.profile["coins"], to=event.player)
"""


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, database):
    """Without nodes, until a test starts some."""
    folder = tmp_path_factory.mktemp("cluster")
    game = write_package(folder, GAME, SCRIPT)
    with Cluster(folder, database, "--offer", game, game=game) as nodes:
        yield nodes
