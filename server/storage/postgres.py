"""The store in PostgreSQL. It keeps nothing in a session, so PgBouncer may stand in between."""

import asyncio
import contextlib
import functools
import re
import socket
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.server.storage.migrations import MIGRATIONS
from rezhorde.server.storage.store import Connection, P, Query, StorageError, Store, T
from rezhorde.server.storage.tables import add_secrets

# SQLite's names for its types, which are all 64 bits wide.
_TYPES = {"INTEGER": "BIGINT", "REAL": "DOUBLE PRECISION", "BLOB": "BYTEA"}
_TIMEOUTS = {"connect_timeout": 2, "tcp_user_timeout": 3000, "keepalives_idle": 2, "keepalives_interval": 1}
_DEFAULTS = _TIMEOUTS | {"application_name": "rezhorde", "client_encoding": "UTF8"}
# A process that freezes in a transaction must not keep its locks.
_PATIENCE = f"SET LOCAL idle_in_transaction_session_timeout = {limits.DATABASE_IDLE_S * 1000:.0f}"
_MIGRATION_LOCK = 0x72657A01
Session = psycopg.Connection[tuple[Any, ...]]


class PostgresStore(Store):
    def __init__(self, url: str) -> None:
        """It connects when it is first used."""
        self._url = url
        self._settings: dict[str, Any] = _DEFAULTS | _parse(url)
        host, port, name = (self._settings.get(key) for key in ("host", "port", "dbname"))
        self.name = f"the database {name or ''} at {host or 'this machine'}:{port or 5432}"
        """Without its password."""
        self._writer = ThreadPoolExecutor(1, "writes")
        self._readers = ThreadPoolExecutor(2, "reads")
        self._sessions: dict[int, Session] = {}
        """By thread."""

    def another(self) -> "PostgresStore":
        """The same database, with threads and connections of its own."""
        return PostgresStore(self._url)

    def migrate(self) -> None:
        try:
            with self._connect() as session, session.transaction():
                # Nodes start together.
                session.execute("SELECT pg_advisory_xact_lock(%s)", (_MIGRATION_LOCK,))
                self._migrate(session)
        except psycopg.Error as error:
            raise RezhordeError(f"{self.name} cannot be opened: {_cause(error)}") from None

    async def read(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(self._readers, lambda session: query(_Dialect(session), *args, **kwargs))

    async def write(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        def transact(session: Session) -> T:
            with session.transaction():
                session.execute(_PATIENCE)
                return query(_Dialect(session), *args, **kwargs)

        return await self._run(self._writer, transact)

    def write_at_length(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One transaction on the caller's thread, for as long as it takes. Not for a running node."""
        try:
            with self._connect() as session, session.transaction():
                return query(_Dialect(session), *args, **kwargs)
        except psycopg.Error as error:
            raise StorageError(f"{self.name} cannot be written: {_cause(error)}") from None

    async def outside_writes(self) -> None:
        """Other nodes write all the time."""

    async def maintain(self) -> None:
        """PostgreSQL looks after itself."""

    def close(self) -> None:
        for threads in (self._readers, self._writer):
            threads.shutdown(wait=False, cancel_futures=True)
        for session in list(self._sessions.values()):
            if not session.lock.locked():
                session.close()

    def _migrate(self, session: Session) -> None:
        if (encoding := session.info.parameter_status("server_encoding")) != "UTF8":
            raise RezhordeError(f"{self.name} has the encoding {encoding}; create one with ENCODING 'UTF8'")
        session.execute("CREATE TABLE IF NOT EXISTS rezhorde_format (version INTEGER NOT NULL)")
        (version,) = session.execute("SELECT version FROM rezhorde_format").fetchone() or (0,)
        if version > len(MIGRATIONS):
            raise RezhordeError(
                f"{self.name} is from a newer rezhorde (format {version}; this one reads up to {len(MIGRATIONS)}). "
                "It was left untouched. Upgrade rezhorde."
            )
        for script in MIGRATIONS[version:]:
            session.execute(re.sub(rf"\b({'|'.join(_TYPES)})\b", lambda found: _TYPES[found[0]], script).encode())
        if version < len(MIGRATIONS):
            session.execute("DELETE FROM rezhorde_format")
            session.execute("INSERT INTO rezhorde_format VALUES (%s)", (len(MIGRATIONS),))
        add_secrets(_Dialect(session))

    def _connect(self) -> Session:
        return psycopg.connect(autocommit=True, prepare_threshold=None, **self._settings)

    async def _run(self, threads: ThreadPoolExecutor, work: Callable[[Session], T]) -> T:
        in_use: list[Session] = []

        def in_session() -> T:
            in_use.append(self._session())
            try:
                return work(in_use[0])
            finally:
                in_use.clear()

        try:
            async with asyncio.timeout(limits.DATABASE_WAIT_S):
                return await asyncio.get_running_loop().run_in_executor(threads, in_session)
        except psycopg.Error as error:
            # Guests may read this, and a failed connection's text has the database's address.
            raise StorageError(_cause(error) if error.sqlstate else "the database cannot be reached") from error
        except TimeoutError:
            for session in list(in_use):
                _hang_up(session)
            raise StorageError(f"no answer within {limits.DATABASE_WAIT_S:g} s") from None

    def _session(self) -> Session:
        thread = threading.get_ident()
        session = self._sessions.get(thread)
        if session is None or session.closed or _has_ended(session):
            session = self._sessions[thread] = self._connect()
        return session


class _Dialect(Connection):
    """Runs queries that are written with SQLite's placeholders."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def execute(self, sql: str, values: Sequence[Any] = (), /) -> Any:
        return self._session.execute(_placeholders(sql), _storable(values))

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._session.cursor().executemany(_placeholders(sql), [_storable(row) for row in rows])


@functools.lru_cache(256)
def _placeholders(sql: str) -> bytes:
    return sql.replace("?", "%s").encode()


def _storable(values: Sequence[Any]) -> list[Any]:
    """PostgreSQL takes no character 0 in a text, and one refused change would hold up all that wait behind it."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]


def _hang_up(session: Session) -> None:
    """Frees the thread that waits on it."""
    with contextlib.suppress(OSError, psycopg.Error), socket.socket(fileno=socket.dup(session.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


def _has_ended(session: Session) -> bool:
    """A database that restarts says goodbye on each idle connection. Reading that first saves the next query."""
    try:
        session.pgconn.consume_input()
        session.pgconn.consume_input()
    except psycopg.OperationalError:
        session.close()
    return session.closed


def _parse(url: str) -> dict[str, Any]:
    """libpq's own complaints quote the URL, and a stray @ would put a part of the password in the host's name."""
    wanted = "--database should look like postgresql://user:password@host:5432/name, with any @ / ? # or % escaped"
    if not url.startswith(("postgresql://", "postgres://")) or url.count("@") > 1:
        raise RezhordeError(wanted)
    try:
        settings = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise RezhordeError(wanted) from None
    if "@" in str(settings.get("dbname")) or not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
        raise RezhordeError(wanted)
    return settings


def _cause(error: psycopg.Error) -> str:
    return (str(error).splitlines() or [type(error).__name__])[0]
