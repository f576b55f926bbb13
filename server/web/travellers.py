"""Players who come from another node. A login and its profile are on one node at a time: that of their room."""

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import Resumable
from rezhorde.server.accounts.keyring import same_secret
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.node import Node
from rezhorde.server.cluster.ownership import MAIN_KEY
from rezhorde.server.service import Service
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import StorageError
from rezhorde.server.storage.tables import RevokedLogin, StoredLogin
from rezhorde.server.web.forwarding import Elsewhere
from rezhorde.server.web.node_calls import ask, node_call, node_of


async def absent_login(service: Service, shown: Resumable) -> StoredLogin | None:
    """The good login that a request shows, if this node does not hold it."""
    if not service.node or not shown.login or service.node.logins.knows(shown.login):
        return None
    if not same_secret(shown.password, service.logins.keys.password(shown.login)):
        return None
    return await service.store.read(queries.login, shown.login)


async def fetch_login(service: Service, row: StoredLogin) -> None:
    """Take a login from the node that has it, once all that it has changed is stored."""
    node = node_of(service)
    await _release(service, node, row, replaced=False)
    node.logins.take_in([row])
    await service.broker.probe(row.login)


async def end_other_logins(service: Service, account: str) -> None:
    """Those on other nodes."""
    if node := service.node:
        rows = await service.store.read(queries.logins_of, account)
        for row in [row for row in rows if not node.logins.knows(row.login)]:
            await _release(service, node, row, replaced=True)
            await service.store.write(tables.apply_changes, [RevokedLogin(row.login)])


async def go_to_holder(service: Service, login: str | None, account: str | None = None) -> StoredLogin | None:
    """Sends the request on to the node that holds this player, if that is another. Gives their login, if none does."""
    if not service.node or (login and service.node.logins.knows(login)):
        return None
    if account:
        row = next(reversed(await service.store.read(queries.logins_of, account)), None)
    else:
        row = await service.store.read(queries.login, login or "")
    await service.node.membership.refresh()
    if row and (row.room or MAIN_KEY) in service.node.membership.chart.rooms and not service.node.serves(row.room):
        raise Elsewhere(row.room)
    return row


async def _release(service: Service, node: Node, row: StoredLogin, replaced: bool) -> None:
    await node.membership.refresh()
    chart, room = node.membership.chart, row.room or MAIN_KEY
    if holder := chart.owner(room):
        await ask(service, holder, release_login, login=row.login, room=row.room, replaced=replaced)


@node_call
async def release_login(service: Service, login: str, room: str | None, replaced: bool) -> None:
    node = node_of(service)
    if room is not None and room not in service.rooms.open and room not in node.membership.chart.rooms:
        return
    if not node.serves(room):
        raise Refused(503, "this player's last room is between nodes; try again in a moment")
    service.rooms.arrivals.let_go(login, replaced)
    node.logins.forget([login])
    if not await service.journal.flush():
        raise StorageError("this player's profile cannot be written")
