"""Records one room for as long as a person is in a run. A run of under a second leaves nothing on the disk."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from rezhorde.protocol import limits
from rezhorde.server.core import events
from rezhorde.server.core.report import Report
from rezhorde.server.replays.altered_props import Altered, after
from rezhorde.server.replays.file import Entry, Fall
from rezhorde.server.replays.happenings import Happenings
from rezhorde.server.replays.listed_runs import ListedRuns
from rezhorde.server.replays.recordings import Part, Recordings, new_name
from rezhorde.server.replays.scenes import Scene

_ROUNDING_S = 1e-6


@dataclass
class _Recording:
    name: str
    began_s: float
    recorded_s: float = -math.inf
    runs: set[int] = field(default_factory=set)
    """The runs in progress whose replay this is. It ends with the last."""
    begun: bool = False
    """Whether one of those has lasted long enough for anything to be written."""
    seen: set[int] = field(default_factory=set)
    young: dict[int, Entry] = field(default_factory=dict)
    """The runs that it shows, while they are too short to be listed."""
    listed: ListedRuns = field(default_factory=ListedRuns)
    scenes: list[Scene] = field(default_factory=list)
    falls: list[Fall] = field(default_factory=list)


class Recorder:
    def __init__(
        self, recordings: Recordings, report: Report, art: Mapping[str, bytes], room: str | None = None
    ) -> None:
        self._recordings = recordings
        self._room = room
        self._report = report
        self._art = art
        self._open: list[_Recording] = []
        self._showing: dict[str, set[int]] = {}
        """Recordings that have ended, each with the runs in it that have not."""
        self._happenings = Happenings()
        self._fallen: list[int] = []
        self._props: Altered = {}
        self._props_seen = 0
        self._due_s = 0.0
        self._runs_changed = True

    def carry_on(self, recordings: dict[str, list[int]]) -> None:
        """Take up what `unfinished` gave before a restart. Those with no runs of their own stay withheld."""
        for name, runs in recordings.items():
            recorded_s = self._recordings.reopen(name)
            if recorded_s is not None and runs:
                self._open.append(_Recording(name, self._report.time_s, recorded_s, set(runs), begun=True))
            elif recorded_s is not None:
                self._showing[name] = self._people()

    def turn_to(self, report: Report, art: Mapping[str, bytes]) -> None:
        """The fight goes on in another core. A part holds scenes of one game only, so each open part ends here."""
        self._end_parts()
        for recording in self._open:
            # What is left belongs to a run too young to be written.
            recording.scenes.clear()
        self._report = report
        self._art = art
        self._props = {}
        self._props_seen = 0
        self._runs_changed = True

    def unfinished(self) -> dict[str, list[int]]:
        begun = {one.name: sorted(one.runs) for one in self._open if one.begun}
        return {name: [] for name in self._showing} | begun

    def name_of(self, run: int) -> str | None:
        return next((recording.name for recording in self._open if run in recording.runs), None)

    def note(self, event: events.CoreEvent) -> None:
        if isinstance(event, events.RunStarted | events.RunRecord):
            self._runs_changed = True
        if not self._open:
            return
        if isinstance(event, events.RunRecord) and event.survived_s >= limits.SHORTEST_RUN_S:
            for recording in self._open:
                self._list(recording, event.run)
        if columns := self._report.columns_of(event):
            self._happenings.note(event, columns)
        if isinstance(event, events.PlayerDied | events.PlayerDowned):
            self._fallen.append(event.player)

    def tick(self) -> None:
        now_s = self._report.time_s
        if self._runs_changed:
            self._runs_changed = False
            self._follow_runs()
        if self._open and now_s + _ROUNDING_S >= self._due_s:
            self._due_s = now_s + 1 / limits.REPLAY_HZ
            self._list_lasting_runs()
            self._take_scene()

    def close(self) -> None:
        self._end_parts()
        self._recordings.withheld -= self.unfinished().keys()
        self._open.clear()
        self._showing.clear()

    def _end_parts(self) -> None:
        if self._open:
            self._list_lasting_runs()
            self._take_scene()
        for recording in self._open:
            self._flush(recording)

    def _people(self) -> set[int]:
        return {run for run, (_, who) in self._report.runners().items() if not who.bot}

    def _follow_runs(self) -> None:
        """A person's run belongs to one recording, which ends with the last of its runs."""
        people = self._people()
        if unrecorded := people.difference(*(recording.runs for recording in self._open)):
            self._recording_for_newcomers().runs.update(unrecorded)
        for recording in list(self._open):
            self._notice_runs(recording)
            recording.runs &= people
            if not recording.runs:
                self._end(recording)
        for name, runs_shown in list(self._showing.items()):
            if not runs_shown & people:
                del self._showing[name]
                self._recordings.withheld.discard(name)

    def _recording_for_newcomers(self) -> _Recording:
        now_s, latest = self._report.time_s, self._open[-1] if self._open else None
        if not latest or now_s - latest.began_s > limits.REPLAY_OPEN_S or self._recordings.is_full(latest.name):
            self._open.append(_Recording(new_name(), now_s))
        return self._open[-1]

    def _notice_runs(self, recording: _Recording) -> None:
        """Every run that it shows can be watched in it, a bot's or another recording's too."""
        runners, zeros_s = self._report.runners(), self._report.clock_zeros_s()
        recording.young = {run: entry for run, entry in recording.young.items() if run in runners}
        for run in sorted(runners.keys() - recording.seen):
            player, who = runners[run]
            recording.young[run] = Entry(
                run=run,
                player=player,
                name=who.name,
                bot=who.bot,
                time_s=self._report.time_s,
                verified=who.account is not None,
                zero_s=zeros_s[run],
                partial=run not in recording.runs,
            )
        recording.seen = set(runners)

    def _list_lasting_runs(self) -> None:
        since_s = self._report.time_s - limits.SHORTEST_RUN_S
        for recording in self._open:
            for entry in [entry for entry in recording.young.values() if entry.time_s <= since_s]:
                self._list(recording, entry.run)

    def _list(self, recording: _Recording, run: int) -> None:
        if run not in recording.young:
            return
        if run in recording.runs and not recording.begun:
            recording.begun = True
            self._recordings.begin(recording.name)
        if recording.begun:
            entry = recording.young.pop(run)
            recording.listed.add(entry)
            self._recordings.list_run(recording.name, entry)

    def _end(self, recording: _Recording) -> None:
        if recording.begun:
            self._take_scene()
            self._flush(recording)
            self._showing[recording.name] = self._people()
        self._open.remove(recording)

    def _take_scene(self) -> None:
        now_s = self._report.time_s
        if news := self._report.prop_news(self._props_seen):
            self._props = after(self._props, news)
            self._props_seen = news.revision
        scene = Scene(now_s, self._report.scene() | self._happenings.take(), self._props)
        falls = [Fall(player=player, time_s=now_s) for player in self._fallen]
        self._fallen.clear()
        # A resumed fight begins a moment before the end of its recording.
        for recording in [recording for recording in self._open if now_s >= recording.recorded_s]:
            recording.scenes.append(scene)
            recording.falls += falls
            recording.listed.compare(self._report)
            if now_s - recording.scenes[0].time_s >= limits.REPLAY_CHUNK_S:
                self._flush(recording)

    def _flush(self, recording: _Recording) -> None:
        if not recording.begun:
            # A run that is still young may yet need the last of them.
            since_s = self._report.time_s - limits.SHORTEST_RUN_S
            recording.scenes = [scene for scene in recording.scenes if scene.time_s >= since_s]
            recording.falls = [fall for fall in recording.falls if fall.time_s >= since_s]
        elif recording.scenes:
            changes, ends = recording.listed.take()
            game = self._report.game
            part = Part(self._room or "", game, self._art, recording.scenes, recording.falls, changes, ends)
            self._recordings.write(recording.name, part)
            recording.scenes, recording.falls = [], []
