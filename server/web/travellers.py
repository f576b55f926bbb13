"""Players who come from another node. A login and its profile are on one node at a time: that of their room."""

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import Resumable
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.node import Node
from rezhorde.server.cluster.ownership import MAIN_KEY
from rezhorde.server.service import Service
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import StorageError
from rezhorde.server.storage.tables import RevokedLogin, StoredLogin
from rezhorde.server.web.forwarding import Elsewhere
from rezhorde.server.web.node_calls import ask, node_call, node_of


def holds(service: Service, login: str | None) -> bool:
    """A node knows a player for a while after their room has closed, and by then they may be on another."""
    node = node_of(service)
    if login is None or not node.logins.knows(login):
        return False
    return node.logins.is_banned(login) or node.serves(node.logins.room_of(login))


async def absent_login(service: Service, shown: Resumable) -> StoredLogin | None:
    """The good login that a request shows, if this node does not hold it."""
    if not service.node or not shown.login or holds(service, shown.login) or not service.logins.is_genuine(shown):
        return None
    await service.journal.keep_promises()
    row = await service.store.read(queries.login, shown.login)
    if row is None and not holds(service, shown.login):
        service.node.logins.forget([shown.login])
    return row


async def fetch_login(service: Service, row: StoredLogin, room: str | None) -> None:
    """Take a login into a room here, once its last node has stored all that it has changed."""
    node = node_of(service)
    # A second claim would fail, and make this node forget the login that the first has brought.
    async with node.logins.fetching(row.login):
        if not holds(service, row.login):
            await _fetch(service, node, row, room)


async def _fetch(service: Service, node: Node, row: StoredLogin, room: str | None) -> None:
    await _release(service, node, row, replaced=False)
    # Before the claim, so that whoever sees that and asks for the login finds it here.
    node.logins.take_in([row._replace(room=room)])
    try:
        if not await service.store.write(queries.move_login, row.login, row.room, room):
            raise Refused(503, "this player is joining another room just now; try again in a moment")
    except (Refused, StorageError):
        node.logins.forget([row.login])
        raise
    await service.broker.probe(row.login)


async def end_other_logins(service: Service, account: str, but: str) -> None:
    """Those on other nodes."""
    if node := service.node:
        rows = await service.store.read(queries.logins_of, account)
        for row in [row for row in rows if row.login != but and not holds(service, row.login)]:
            await _release(service, node, row, replaced=True)
            await service.store.write(tables.apply_changes, [RevokedLogin(row.login)])


async def go_to_holder(service: Service, login: str | None, account: str | None = None) -> StoredLogin | None:
    """Sends the request on to the node that holds this player, if that is another. Gives their login, if none does."""
    if not service.node or holds(service, login):
        return None
    if account:
        row = next(reversed(await service.store.read(queries.logins_of, account)), None)
    else:
        row = await service.store.read(queries.login, login or "")
    await service.node.membership.refresh()
    if row and (row.room or MAIN_KEY) in service.node.membership.chart.rooms and not service.node.serves(row.room):
        raise Elsewhere(row.room)
    return row


async def go_home(service: Service, shown: Resumable, code: str) -> None:
    """Sends a join on, and not as a guess, if it is for the player's own room on another node."""
    row = await absent_login(service, shown)
    if row and row.room == code and not node_of(service).serves(code):
        raise Elsewhere(code)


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
