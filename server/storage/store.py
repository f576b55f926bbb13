"""The one interface to the database. tables.py has its queries, and sqlite.py and postgres.py are the stores."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from rezhorde.protocol.errors import RezhordeError

if TYPE_CHECKING:
    from rezhorde.server.storage.postgres import PostgresStore

P = ParamSpec("P")
T = TypeVar("T")


class StorageError(RezhordeError):
    """The database is locked, full or out of reach. Nothing was changed, and a later try may work."""


class Connection(Protocol):
    def execute(self, sql: str, values: Sequence[Any] = (), /) -> Any: ...

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> Any: ...


Query = Callable[Concatenate[Connection, P], T]


class Store(Protocol):
    async def read(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Two can run at once, and neither holds up a write."""

    async def write(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One transaction, which is durable when this returns. They run in the order in which they were begun."""

    async def outside_writes(self) -> int | None:
        """A number that changes when another program has written to the database, or None if that is always so."""

    async def maintain(self) -> None:
        """To be called about twice a second."""

    def close(self) -> None: ...


def open_postgres(url: str) -> "PostgresStore":
    """Its driver is installed only by those who need it."""
    try:
        from rezhorde.server.storage.postgres import PostgresStore
    except ImportError as error:
        raise RezhordeError("--database needs PostgreSQL's driver: pip install -e '.[postgres]'") from error
    store = PostgresStore(url)
    store.migrate()
    return store
