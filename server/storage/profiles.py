"""Stored profiles, and the latest of them in memory. A room's core holds the true copy while its owner is there."""

from collections import OrderedDict
from collections.abc import Iterable

from rezhorde.protocol import limits
from rezhorde.server.core.identity import BOT
from rezhorde.server.core.state.profiles import Profile
from rezhorde.server.storage import tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.store import Store
from rezhorde.server.storage.tables import StoredProfile


class ProfileStore:
    def __init__(self, store: Store, journal: Journal) -> None:
        self._store = store
        self._journal = journal
        self._games = {change.game for change in journal.waiting.values() if isinstance(change, StoredProfile)}
        """Those that have any profile. Joining another never waits for the database."""
        self._cached: OrderedDict[tuple[str, str], Profile] = OrderedDict()

    async def load(self) -> None:
        self._games |= await self._store.read(tables.games_with_profiles)

    def expect(self, games: Iterable[str]) -> None:
        """Other nodes may begin a profile in any of these."""
        self._games.update(games)

    def forget(self, owner: str) -> None:
        """Another node may have changed theirs."""
        for game in self._games:
            self._cached.pop((game, owner), None)

    def forget_all(self) -> None:
        self._cached.clear()

    def has_any(self, game: str) -> bool:
        return game in self._games

    def at_hand(self, game: str, owner: str) -> Profile | None:
        """None if it must be fetched."""
        if game not in self._games or owner.startswith(BOT):
            return Profile(owner)
        waiting = self._waiting(game, owner)
        return _profile_in(waiting) if waiting else self._cached.get((game, owner))

    async def fetch(self, game: str, owner: str) -> Profile:
        """It is then at hand, until the caller next awaits."""
        if profile := self.at_hand(game, owner):
            return profile
        row = await self._store.read(tables.profile, game, owner)
        # One that was put meanwhile is newer.
        profile = self.at_hand(game, owner) or (_profile_in(row) if row else Profile(owner))
        self._cache(game, profile)
        return profile

    def put(self, game: str, profile: Profile) -> None:
        """For one that a snapshot holds. Such changes come too often for the journal's file."""
        known = self.at_hand(game, profile.owner)
        if known is None or known.revision < profile.revision:
            self._journal.queue(_row_of(game, profile))
            self._cache(game, profile)

    def secure(self, game: str, owners: Iterable[str]) -> None:
        """Make those that were put outlast a kill, without any snapshot."""
        for owner in owners:
            waiting = self._waiting(game, owner)
            if waiting and not self._journal.has_kept(waiting):
                self._journal.try_to_keep(waiting)

    def replace(self, game: str, profile: Profile) -> None:
        """If it cannot be stored, this raises and nothing has changed."""
        self._journal.keep(_row_of(game, profile))
        self._cache(game, profile)

    def _waiting(self, game: str, owner: str) -> StoredProfile | None:
        waiting = self._journal.waiting.get(_row_of(game, Profile(owner)).subject)
        return waiting if isinstance(waiting, StoredProfile) else None

    def _cache(self, game: str, profile: Profile) -> None:
        self._games.add(game)
        self._cached[game, profile.owner] = profile
        self._cached.move_to_end((game, profile.owner))
        if len(self._cached) > limits.PROFILES_CACHED:
            self._cached.popitem(last=False)


def _row_of(game: str, profile: Profile) -> StoredProfile:
    return StoredProfile(profile.owner, game, profile.revision, profile.text.decode())


def _profile_in(row: StoredProfile) -> Profile:
    return Profile(row.owner, row.revision, row.data.encode())
