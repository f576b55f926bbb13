"""A server as one node of a cluster: what it has and does beyond a single one."""

import asyncio
import logging
from collections.abc import Callable, Coroutine

from rezhorde.server.accounts.grants_file import withdraw_grants
from rezhorde.server.accounts.tickets import Tickets
from rezhorde.server.cluster.logins import NodeLogins
from rezhorde.server.cluster.membership import FencedStore, Membership
from rezhorde.server.cluster.node import Node
from rezhorde.server.cluster.ownership import MAIN_KEY
from rezhorde.server.cluster.snapshots import StoredSnapshots
from rezhorde.server.package import Saves
from rezhorde.server.replays.node_library import NodeLibrary
from rezhorde.server.replays.node_recordings import NodeRecordings
from rezhorde.server.service import Service
from rezhorde.server.settings import Settings
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.store import Store, open_postgres

log = logging.getLogger("rezhorde.server")


class NodeService(Service):
    node: Node
    recordings: NodeRecordings

    @classmethod
    async def join(cls, settings: Settings, database: str) -> "NodeService":
        """Its rooms come to it once it runs."""
        unfenced = open_postgres(database)
        membership = await Membership.join(settings, unfenced.another())
        store = FencedStore(unfenced, membership.id)
        journal = Journal(None, store)
        log.info("this is the node %s, which others reach at %s", membership.id, settings.node_url)
        return cls(settings, store, journal, await NodeLogins.start(store, journal, settings.arena), membership)

    def __init__(
        self, settings: Settings, store: Store, journal: Journal, logins: NodeLogins, membership: Membership
    ) -> None:
        recordings = NodeRecordings(settings.data, settings.replay_bytes, store, membership.id)
        super().__init__(
            settings,
            store,
            journal,
            logins,
            tickets=Tickets(store),
            recordings=recordings,
            replays=NodeLibrary(settings.data, store),
            keeper_for=self._new_keeper,
        )
        self.node = Node(membership, store, journal, logins, self.rooms, self.broker, recordings, self.admission)
        self.rooms.share_profiles()

    async def close(self) -> None:
        await super().close()
        await self.node.membership.close()

    async def run(self, stop: asyncio.Event, saves: Saves | None) -> None:
        await self.node.membership.prove_address()
        await super().run(stop, saves)

    def _jobs(self, saves: Saves | None) -> list[Coroutine[None, None, None]]:
        node, recordings = self.node, self.recordings
        jobs = [node.membership.keep_renewing(), node.membership.keep_watch()]
        jobs += [node.follow_chart(), node.share_limits(), node.keep_tidy(), node.close_abandoned()]
        jobs += [recordings.keep_storing(), recordings.keep_offering(self.packages)]
        return super()._jobs(saves) + jobs

    def _receiver(self) -> Callable[[str, bytes], None]:
        def receive(topic: str, payload: bytes) -> None:
            if self.node.hears(topic.rpartition("/")[2]):
                self.rooms.router.receive(topic, payload)

        return receive

    async def _await_stop(self, stop: asyncio.Event) -> None:
        await stop.wait()
        await self.node.leave()

    async def _finish(self, in_good_order: bool) -> None:
        """The broker then drops all this node's players, and they find their rooms again."""
        withdraw_grants(self.logins, self.settings.grants, but=self.rooms.pool.members)

    def _new_keeper(self, code: str | None) -> StoredSnapshots:
        """A node's own main room is an empty stand-in. The true one comes with its keeper."""
        return StoredSnapshots(self.journal if code else None, code or MAIN_KEY)
