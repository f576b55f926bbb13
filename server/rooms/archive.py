"""What is kept of one room: its snapshot, its recording, its results and its players' profiles.

Only what a written snapshot holds is stored as a profile, or told to a HUD as kept. A crash thus undoes a grant and
its cause together, or neither.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Sequence

from rezhorde.protocol import limits
from rezhorde.server.core import commands, events
from rezhorde.server.core.denials import Denied
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.package import Package
from rezhorde.server.replays.recorder import Recorder
from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.storage.profiles import ProfileStore
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.snapshots import SnapshotKeeper
from rezhorde.server.storage.tables import StoredRun

log = logging.getLogger("rezhorde.server")


class Archive:
    def __init__(
        self, file: SnapshotKeeper, scores: Scores, recordings: Recordings, profiles: ProfileStore, room: str | None
    ) -> None:
        self._room = room
        self._file = file
        self._scores = scores
        self._recordings = recordings
        self._profiles = profiles
        self._recorder: Recorder | None = None
        self._lost: dict[tuple[int, int], str | None] = {}
        """The recording of each run that the last restart lost."""
        self._unlinked: dict[str, tuple[str, int]] = {}
        """By login: the recording and number of a finished run, until a tick finds it on the disk."""
        self.snapshot_wanted = asyncio.Event()

    def follow(self, core: RoomCore, package: Package, lasting: bool) -> None:
        """Turn to the room's new core. A game that is not `lasting` is neither recorded nor ever resumed."""
        self._core = core
        self._source = package.source
        self._can_be_saved = True
        self._game_name = core.report.game.name if lasting else ""
        # Only a reload brings a core whose runs have begun.
        if self._recorder and core.report.active:
            self._recorder.turn_to(core.report, package.art)
        else:
            self.stop_recording()
            if lasting and self._recordings.most_bytes:
                self._recorder = Recorder(self._recordings, core.report, package.art, self._room)
        self.snapshot_wanted.set()

    def resume(self) -> bool:
        """Carry on the stored fight, if there is one. Gives whether the core is fit to play: a failed try spoils it."""
        core, snapshot = self._core, self._file.load(self._game_name)
        if snapshot is None:
            return True
        try:
            game_changed = core.apply(commands.restore, snapshot.data)
            if game_changed and snapshot.header.source != self._source:
                raise Denied("it is from another game of the same name")
            core.apply(commands.resume, snapshot.ended)
        except Exception as error:
            self._file.set_aside(str(error) if isinstance(error, Denied) else f"it cannot be resumed ({error!r})")
            return False
        # The rest was acted on before the restart. A run may end only now, if the kill came half-way through a win.
        ended = [event for event in core.take_events() if isinstance(event, events.RunRecord) and event.cause]
        if self._recorder:
            self._recorder.carry_on(snapshot.header.recordings)
        for record in (*snapshot.header.results, *snapshot.ended):
            self._store_run(record)
        for record in ended:
            if record not in snapshot.ended:
                self.note(record)
        core.apply(commands.give_up_jobs)
        if snapshot.is_stale:
            if core.report.active or not core.remembers():
                self._file.set_aside(f"it is over {limits.SNAPSHOT_AGE_S:.0f} s old")
            core.apply(commands.abandon)
            return True
        report = core.report
        game = f"{report.game.name}, which has changed," if game_changed else report.game.name
        place = f", in the room {self._room}" if self._room else ""
        log.info("%s goes on with %d runs and %d monsters%s", game, report.active, report.population, place)
        return True

    def end_lost_runs(self, checkpoints: list[StoredRun]) -> None:
        """For runs of this room's game that no snapshot has brought back."""
        self._lost = {(run.epoch, run.run): run.recording for run in checkpoints}
        self._core.apply(commands.end_lost_runs, [_record_of(run) for run in checkpoints])

    def note(self, event: events.CoreEvent, committed: bool = False) -> None:
        """`committed` says that the snapshot already shows it."""
        if self._recorder:
            self._recorder.note(event)
        if not isinstance(event, events.RunRecord):
            return
        # The snapshot first: a run that is stored as ended must never be resumed.
        if event.cause and not committed:
            self._file.note_end(event)
        self._store_run(event)
        if event.cause and not event.who.bot and event.survived_s >= limits.SHORTEST_RUN_S:
            place = f", in the room {self._room}" if self._room else ""
            log.info("%r lasted %.0f s, ended by %s%s", event.who.name, event.survived_s, event.cause, place)

    def tick(self) -> None:
        if self._recorder:
            self._recorder.tick()
        if self._unlinked:
            self._link_replays()

    async def keep_snapshots(self, take: Callable[[], bytes]) -> None:
        due_s = time.monotonic() + limits.SNAPSHOT_EVERY_S
        while True:
            await self.save(take)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(due_s - time.monotonic()):
                    await self.snapshot_wanted.wait()
            due_s = time.monotonic() + limits.SNAPSHOT_EVERY_S

    async def save(self, take: Callable[[], bytes]) -> None:
        self.snapshot_wanted.clear()
        core, data = self._core, self._take(take)
        unkept = core.apply(commands.unkept)
        if data:
            await self._file.write(data, self._game_name, self._unfinished(), self._source)
        self._hand_over(core, unkept)

    def commit(self, take: Callable[[], bytes], results: Sequence[events.RunRecord] = ()) -> None:
        """Save at once, for what cannot wait for the next snapshot: a result, or a profile that is needed elsewhere."""
        core, data = self._core, self._take(take)
        unkept = core.apply(commands.unkept)
        if data:
            self._file.write_now(data, self._game_name, self._unfinished(), self._source, results)
        self._hand_over(core, unkept)
        self._profiles.secure(core.report.game.name, [result.who.owner for result in results])

    def secure_profiles(self) -> None:
        """Before the snapshot that holds them goes."""
        self._profiles.secure(self._core.report.game.name, self._core.report.profile_owners())

    async def save_at_stop(self, take: Callable[[], bytes]) -> None:
        """A server that is told to stop has not died of its snapshot, however short its life was."""
        self._file.end_probation()
        await self.save(take)

    def note_crash(self) -> None:
        if self._file.on_probation:
            self._file.set_aside("the server crashed after resuming it")

    def discard_snapshot(self) -> None:
        self._file.discard()

    def stop_recording(self) -> None:
        if self._recorder:
            self._recorder.close()
        self._recorder = None

    def _take(self, take: Callable[[], bytes]) -> bytes | None:
        """A core that cannot be saved is no reason to stop the fight, or to withhold its profiles."""
        try:
            if (self._core.remembers() or not self._core.report.is_blank) and self._can_be_saved:
                return take()
        except Exception:
            log.exception("no snapshot can be taken, so a restart would end the fight")
            self._can_be_saved = False
        self.discard_snapshot()
        return None

    def _hand_over(self, core: RoomCore, kept: commands.Unkept) -> None:
        game = core.report.game.name
        for profile in kept.profiles:
            self._profiles.put(game, profile)
        self._profiles.secure(game, kept.gone)
        core.apply(commands.note_kept, kept)

    def _unfinished(self) -> dict[str, list[int]]:
        return self._recorder.unfinished() if self._recorder else {}

    def _store_run(self, record: events.RunRecord) -> None:
        recording = self._recorder.name_of(record.run) if self._recorder else None
        recording = self._lost.pop((record.epoch, record.run), recording)
        kept = self._scores.add(record, recording, self._room)
        if record.cause and not kept:
            self._core.apply(commands.amend_summary, record.who.login, record.run, kept=False)
        if record.cause and recording and record.survived_s >= limits.SHORTEST_RUN_S:
            self._unlinked[record.who.login] = (recording, record.run)

    def _link_replays(self) -> None:
        for login, (recording, run) in list(self._unlinked.items()):
            if path := self._recordings.page(recording, run):
                self._core.apply(commands.amend_summary, login, run, replay=path)
            if path or recording not in self._recordings.sizes or login not in self._core.report.players:
                del self._unlinked[login]


def _record_of(run: StoredRun) -> events.RunRecord:
    who = Identity(run.login, run.name, account=run.account)
    return events.RunRecord(
        run.epoch, run.run, run.game, who, run.survived_s, run.kills, bool(run.ranked), None, run.points
    )
