import asyncio

import pytest

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import Resumable
from rezhorde.server.accounts.keyring import Series
from rezhorde.server.accounts.logins import _KEPT, Logins
from rezhorde.server.storage.journal import Journal


@pytest.fixture
def store(either_store):
    return either_store


async def accepted(_login):
    await asyncio.sleep(0)


@pytest.fixture
async def logins(store, journal):
    return await Logins.load(store, journal, "main")


@pytest.fixture
def restart(store, tmp_path):
    return lambda: Logins.load(store, Journal(tmp_path, store), "main")


async def test_stored_logins_are_bounded_and_never_given_out_twice(logins, restart, monkeypatch):
    monkeypatch.setitem(_KEPT, Series.PLAYER, 3)
    issued = []
    for _ in range(6):
        issued.append(await logins.issue(Series.PLAYER, "Ann", "msgpack", issued[:1], accepted))
    reopened = await restart()
    assert [login for login in issued if reopened.identify(login)] == [issued[0], *issued[-2:]]
    assert await reopened.issue(Series.PLAYER, "Bob", "msgpack", (), accepted) not in issued


async def test_a_kick_outlasts_a_rename(logins, journal, restart):
    login = await logins.issue(Series.PLAYER, "Ann", "msgpack", (), accepted)
    logins.update(login, "Annie", "msgpack")
    renaming = asyncio.create_task(journal.flush())
    await asyncio.sleep(0)
    logins.revoke(login)
    await renaming
    assert (await restart()).identify(login) is None


async def test_a_banned_bot_is_not_lent(logins):
    (bot,) = await logins.lend_bots(1, (), accepted)
    logins.return_bots([bot])
    logins.revoke(bot)
    assert await logins.lend_bots(1, (), accepted) != [bot]


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
async def test_a_rezzer_gets_a_lasting_login_from_a_database_that_refuses_a_guest(store, logins, restart):
    store._db.execute("PRAGMA query_only = 1")
    with pytest.raises(Refused, match="cannot be stored"):
        await logins.issue(Series.PLAYER, "Ann", "msgpack", (), accepted)
    rezzer = await logins.issue(Series.REZZER, "", "msgpack", (), accepted)
    reopened = await restart()
    assert rezzer in reopened.granted()
    assert await reopened.issue(Series.REZZER, "", "msgpack", (), accepted) != rezzer


async def test_one_addresss_many_joins_delay_anothers_by_one(logins):
    def join(address):
        return logins.issue(Series.PLAYER, address, "msgpack", (), accepted, address=address)

    *_, last = await asyncio.gather(*(join("crowd") for _ in range(20)), join("alone"))
    assert last == logins.keys.logins(Series.PLAYER, 1, 2)[0]


async def test_with_tickets_only_a_guests_old_login_is_turned_away_and_a_tickets_keeps_its_data(logins, restart):
    guest = await logins.issue(Series.PLAYER, "Ann", "msgpack", (), accepted)
    member = await logins.issue(Series.PLAYER, "Bob", "msgpack", (), accepted, account="b", ticket='{"vip":1}')
    reopened = await restart()
    reopened.tickets_only = True
    joins = [Resumable(login=login, password=logins.keys.password(login)) for login in (guest, member)]
    assert [reopened.resumed(join, Series.PLAYER) for join in joins] == [None, member]
    assert reopened.identify(guest) is None and reopened.identify(member).ticket == '{"vip":1}'
