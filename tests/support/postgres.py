"""A PostgreSQL of the test's own, on a free port of the loopback."""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import psycopg

from tests.support.live import eventually, free_ports, listening, require

PASSWORD = "open-sesame"
# Debian keeps the server's programs off the PATH.
for folder in sorted(Path("/usr/lib/postgresql").glob("*/bin")):
    os.environ["PATH"] += f"{os.pathsep}{folder}"
# It refuses to run as root.
AS_USER = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}


class Postgres:
    def __init__(self, durable=False):
        require("initdb")
        (self.port,) = free_ports(1)
        self.folder = Path(tempfile.mkdtemp(prefix="rezhorde-postgres-"))
        self._settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", f"fsync={durable}"]
        self._numbers = itertools.count()
        (self.folder / "password").write_text(PASSWORD)
        if AS_USER:
            shutil.chown(self.folder, **AS_USER)
        initdb = ["initdb", "-D", "data", "-U", "rezhorde", "--pwfile=password", "-A", "md5", "-E", "UTF8", "-N"]
        subprocess.run([*initdb, "--no-locale"], cwd=self.folder, check=True, capture_output=True, **AS_USER)

    def url(self, database="postgres", port=None):
        return f"postgresql://rezhorde:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def new_database(self):
        """Gives its URL."""
        name = f"game{next(self._numbers)}"
        self.query(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def query(self, url, sql, *values):
        with psycopg.connect(url, autocommit=True) as session:
            cursor = session.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        command = ["postgres", "-D", "data", "-p", str(self.port), *(f"--{setting}" for setting in self._settings)]
        self.process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL, **AS_USER)
        eventually(self._answers)
        return self

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def _answers(self):
        with contextlib.suppress(psycopg.OperationalError):
            return self.query(self.url(), "SELECT 1")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


@contextlib.contextmanager
def pgbouncer(postgres):
    """Gives its port and its process id."""
    (port,) = free_ports(1)
    (postgres.folder / "users").write_text(f'"rezhorde" "{PASSWORD}"\n')
    (postgres.folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = md5\nauth_file = users\npool_mode = transaction\nserver_login_retry = 1\n"
    )
    with subprocess.Popen([require("pgbouncer"), "-q", "pgbouncer.ini"], cwd=postgres.folder, **AS_USER) as process:
        try:
            eventually(lambda: listening(port))
            yield SimpleNamespace(port=port, pid=process.pid)
        finally:
            process.kill()
