"""Runs one room's jobs: an `async def` on the event loop, and a plain `def` in a thread."""

import asyncio
import functools
import inspect
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.programs import explain
from rezhorde.server.core.events import JobSent, ScriptFailed
from rezhorde.server.rooms.script_monitor import ScriptMonitor
from rezhorde.server.stepwise import stepwise

_WATCH_S = 0.02


class ScriptJobs:
    def __init__(self, monitor: ScriptMonitor, answer: Callable[[int, object, str | None], None]) -> None:
        """`answer` gets each reply that is awaited: its id, and the result or the error."""
        self._answer = answer
        self._awaited: dict[int, JobSent] = {}
        self._monitor = monitor
        self.running: set[asyncio.Task[None]] = set()
        self._threads = 0
        self._starting = asyncio.Lock()
        self._next_step_s = 0.0

    def forget_replies(self) -> None:
        self._awaited.clear()

    def start(self, sent: JobSent) -> None:
        if sent.reply is not None:
            self._awaited[sent.reply] = sent
        if len(self.running) >= limits.SCRIPT_JOBS:
            self._fail(sent, RezhordeError(f"{limits.SCRIPT_JOBS} jobs are still running, so a result was dropped"))
            return
        task = asyncio.create_task(self._run(sent))
        self.running.add(task)
        task.add_done_callback(self.running.discard)

    async def _run(self, sent: JobSent) -> None:
        patience = asyncio.timeout(limits.SCRIPT_JOB_S)
        try:
            async with patience:
                is_async = inspect.iscoroutinefunction(sent.job)
                outcome = sent.job(sent.result) if is_async else await self._run_in_thread(sent)
                # A plain function may be a decorator's wrapper round an async one.
                if inspect.iscoroutine(outcome):
                    run_step = functools.partial(self._run_step, sent)
                    outcome = await stepwise(outcome, run_step, self._let_others_catch_up)
        except SystemExit:
            self._fail(sent, RezhordeError("a job may not end the server"))
        except Exception as error:
            late = RezhordeError(f"{sent.job.__name__} has not finished within {limits.SCRIPT_JOB_S:g} s")
            self._fail(sent, late if patience.expired() else error)
        else:
            self._reply(sent, outcome, None)

    def _run_step(self, sent: JobSent, step: Callable[[], object]) -> object:
        start_s = time.monotonic()
        try:
            return self._monitor.run_job_step(sent.job, step)
        finally:
            took_s = time.monotonic() - start_s
            if took_s >= limits.SLOW_HANDLER_S:
                self._next_step_s = time.monotonic() + min(took_s, limits.LONGEST_REST_S)

    async def _let_others_catch_up(self) -> None:
        """After a step that blocked, the rooms get the thread for as long. Several jobs would else add up."""
        while (wait_s := self._next_step_s - time.monotonic()) > 0:
            await asyncio.sleep(wait_s)

    async def _run_in_thread(self, sent: JobSent) -> object:
        """Not in an executor, whose threads would keep a stopping server alive."""
        async with self._starting:
            while self._threads and (await _threads_compute() or self._threads >= limits.SCRIPT_JOB_THREADS):
                continue
            self._threads += 1
        outcome: Future[object] = Future()
        threading.Thread(target=_call, args=(sent, outcome), daemon=True).start()
        finished = asyncio.wrap_future(outcome)
        finished.add_done_callback(self._note_thread_ended)
        # A thread cannot be cancelled, so it keeps its place until it returns.
        return await asyncio.shield(finished)

    def _note_thread_ended(self, _: object) -> None:
        self._threads -= 1

    def _fail(self, sent: JobSent, error: Exception) -> None:
        code = sent.job.__code__
        failure = ScriptFailed(*explain(error, code.co_filename, code.co_firstlineno))
        self._monitor.report_failure(failure)
        self._reply(sent, None, failure.what)

    def _reply(self, sent: JobSent, result: object, error: str | None) -> None:
        if sent.reply is not None and self._awaited.get(sent.reply) is sent:
            del self._awaited[sent.reply]
            self._answer(sent.reply, result, error)


async def _threads_compute() -> bool:
    """Any number of threads may wait, but those that compute take the interpreter from the ticks."""
    before_s = time.process_time() - time.thread_time()
    await asyncio.sleep(_WATCH_S)
    return time.process_time() - time.thread_time() - before_s > _WATCH_S / 4


def _call(sent: JobSent, outcome: Future[object]) -> None:
    try:
        outcome.set_result(sent.job(sent.result))
    except (SystemExit, StopIteration) as error:
        # Neither can travel through an asyncio future.
        outcome.set_exception(RezhordeError(f"a job may not raise {type(error).__name__}"))
    except Exception as error:
        outcome.set_exception(error)
