"""What comes over HTTP, and the database's URL. Each is understood, or refused with a message."""

import asyncio
import contextlib
import gzip
import json
import zlib
from urllib.parse import quote

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused, RezhordeError
from rezhorde.protocol.game.options import Option, choose, refit
from rezhorde.protocol.wire.api import BotsJoin, Join, LoadSettings, Resumable, RezzerJoin
from rezhorde.server.core import commands
from rezhorde.server.storage.postgres import PostgresStore
from rezhorde.server.web import accounts, admin, load_tests, nodes, requests, rooms, unknown_fields

_COMMANDS = (*admin._PLAIN_COMMANDS.values(), commands.rez, commands.hit, commands.drain, commands.dismiss)
_BODIES = (
    *(Join, Resumable, RezzerJoin, BotsJoin, LoadSettings, load_tests.Holder, nodes.Draining),
    *(rooms.Opening, rooms.Closing, accounts.Vouching, accounts.Replacing),
    *map(admin._body_of, _COMMANDS),
)
_OPTIONS = {
    "pace": Option(choices=["slow", 2, 2.5]),
    "fog": Option(choices=[False, True]),
    "lives": Option(choices=[0, 1]),
}


class _Request(dict):
    """As much of aiohttp's as reading a body needs."""

    path = "/api/admin/any"

    def __init__(self, body, encoding):
        self.headers, self.content, self._unread = {"Content-Encoding": encoding}, self, body

    async def readany(self):
        chunk, self._unread = self._unread, b""
        return chunk


def http_bodies(data):
    """In each encoding and for each route. What is refused is the sender's fault, and the reply can say why."""
    return any(asyncio.run(_read_for_each_route(_Request(data, encoding))) for encoding in ("", "gzip", "deflate"))


async def _read_for_each_route(request):
    understood = False
    with contextlib.suppress(Refused):
        await requests._room_in_body(request)
    for model in _BODIES:
        try:
            body = await requests.read_body(request, model)
            for name in ("data", "profile"):
                accounts._checked(getattr(body, name, None), name, limits.PROFILE_BYTES)
            understood = True
        except Refused as refusal:
            assert 400 <= refusal.status < 500 and str(refusal).encode()
        json.loads(unknown_fields._with_warning(b"{}", "\n".join(request.get(unknown_fields._WARNINGS, []))))
    return understood


def room_options(data):
    """A room gets one of each option's own choices, and the same again when it is read back from the database."""
    try:
        wanted = rooms.Opening.model_validate_json(data).options or {}
        chosen = choose(_OPTIONS, wanted)
    except ValueError:
        return False
    assert all(repr(chosen[name]) in map(repr, option.choices) for name, option in _OPTIONS.items())
    assert all(chosen[name] == value for name, value in wanted.items())
    assert json.dumps(refit(_OPTIONS, json.loads(json.dumps(chosen)))) == json.dumps(chosen)
    return True


def database_urls(data):
    """Nothing connects. No refusal quotes the URL, and no escaped password shows in the database's name."""
    as_password = f"postgresql://ann:{quote(data, safe='')}@127.0.0.1:5432/games"
    assert _name_or_refusal(as_password) in ("the database games at 127.0.0.1:5432", _REFUSAL)
    # A command line's bytes reach Python in this way.
    said = _name_or_refusal(data.decode(errors="surrogateescape"))
    assert said == _REFUSAL or said.startswith("the database ")
    return said != _REFUSAL


def _name_or_refusal(url):
    try:
        return PostgresStore(url).name
    except RezhordeError as error:
        return str(error)


_REFUSAL = _name_or_refusal("")
_SAMPLES = [
    {"name": "Ann", "room": "ABCD", "code": "c", "ticket": "t", "player": "p", "password": "w", "encoding": "compact"},
    {"account": "ann", "name": "Ann", "data": {"hats": [1, {"é": None}]}, "profile": {"cash": 2.5}},
    {"game": "holdout", "options": {"difficulty": "hard"}, "listed": True},
    {"kind": "zombie", "x": 1.5, "y": 2, "monster": 1, "damage": 5, "rezzer": "r", "on": True, "count": 3},
]
_JSON = [json.dumps(sample).encode() for sample in _SAMPLES]
SEEDS = {
    http_bodies: [
        *_JSON,
        b"\xef\xbb\xbf{}\0",
        gzip.compress(_JSON[0][:9], mtime=0) + gzip.compress(_JSON[0][9:], mtime=0),
        zlib.compress(_JSON[1]),
        zlib.compress(_JSON[2], wbits=-zlib.MAX_WBITS),
    ],
    room_options: [b'{"options": {"pace": "slow", "fog": true, "lives": 1}}', b'{"options": {"pace": 2.0}}'],
    database_urls: [
        b"postgresql://ann:s%40cret@127.0.0.1:5432/games?sslmode=require&connect_timeout=5",
        b"postgres://[::1]:5432,localhost:5433/games",
        b"postgresql:///games?host=/tmp",
    ],
}
