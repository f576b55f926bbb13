"""deploy/nginx.conf, run on this machine."""

import contextlib

from tests.support.live import KEPT, ROOT, Process, eventually, listening, require


@contextlib.contextmanager
def cluster_proxy(folder, port, node_ports):
    """Listens on `port`, in front of three nodes."""
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    swaps = {f"node{number}:8080": f"127.0.0.1:{node}" for number, node in enumerate(node_ports, 1)}
    swaps |= {"listen 8080": f"listen 127.0.0.1:{port}", "http {": f"http {{ {scratch}"}
    # Under root, workers would run as a user who may not enter the folder.
    settings = f"daemon off; master_process off; pid {folder}/pid; error_log stderr;\n"
    settings += (ROOT / "deploy/nginx.conf").read_text()
    for old, new in swaps.items():
        assert old in settings
        settings = settings.replace(old, new)
    (folder / "nginx.conf").write_text(settings)
    with Process("-c", folder / "nginx.conf", command=[*KEPT, require("nginx")]) as process:
        eventually(lambda: listening(port), 10)
        yield process
