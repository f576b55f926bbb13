"""Real nodes on one real PostgreSQL."""

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor

from tests.support.live import LiveStack, eventually


class Cluster:
    def __init__(self, folder, database, *flags, game="field"):
        self._folder, self.game = folder, game
        self._flags = ["--database", database, *flags]
        self.nodes = []
        """Those that are running."""
        self._started = []

    def start(self, count=1, *flags):
        """Gives the new nodes, which start together."""
        new = []
        for _ in range(count):
            data = self._folder / f"node-{len(self._started)}"
            new.append(LiveStack(data, *self._flags, *flags, game=self.game))
            self._started.append(new[-1])
        with ThreadPoolExecutor(count) as threads:
            list(threads.map(LiveStack.start, new))
        self.nodes += new
        return new

    def chart(self):
        return self.nodes[0].try_admin("nodes")[1]["nodes"]

    def row_of(self, node):
        return next(row for row in self.chart() if row["url"] == node.url)

    def owner(self, room):
        """The running node that has this room, once one has. None is the main room."""

        def find():
            urls = [row["url"] for row in self.chart() if (room in row["rooms"] if room else row["main"])]
            return next((node for node in self.nodes if node.url in urls), None)

        return eventually(find)

    def other_than(self, node):
        return next(other for other in self.nodes if other is not node)

    def signal(self, node, number):
        """To all of a node's processes, as when its machine is lost or frozen. Gives their ids."""
        self.nodes.remove(node)
        pids = [node.up.popen.pid, *(process.pid for process in node.up.family())]
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        return pids

    def stop(self, node):
        self.nodes.remove(node)
        node.stop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with ThreadPoolExecutor(len(self._started) or 1) as threads:
            list(threads.map(LiveStack.stop, [node for node in self._started if hasattr(node, "up")]))
