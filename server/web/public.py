"""The routes that only read: health, the game, scores, metrics and the pages."""

from collections import Counter
from typing import Any
from weakref import WeakKeyDictionary

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST
from yarl import URL

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.walls import BODY_RADIUS_M
from rezhorde.protocol.wire.api import GameInfo
from rezhorde.server.cluster.node import Node
from rezhorde.server.core.report import Report
from rezhorde.server.metrics import Figures
from rezhorde.server.rooms.directory import counts_of
from rezhorde.server.storage.tables import StoredRun
from rezhorde.server.web.bodies import SHARED_BODY
from rezhorde.server.web.requests import SERVICE, has_token, requested_room, require_token

routes = web.RouteTableDef()
_PAGES = {"/": "index.html", "/scores": "scores.html", "/admin": "admin.html", "/replay": "replay.html"}
# mqtt.js times its keep-alive in a worker made from a blob, so that hidden tabs stay connected.
_POLICY = (
    "default-src 'self'; connect-src 'self' ws: wss:; img-src 'self' data:; worker-src blob:; frame-ancestors 'none'"
)
# A core keeps its game and its epoch for life.
_game_replies: WeakKeyDictionary[Report, bytes] = WeakKeyDictionary()


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    if not service.broker.live:
        raise Refused(503, "the broker link is down")
    if not service.rooms.pool.ready():
        raise Refused(503, "no rezzer is ready")
    return web.json_response({"ok": True})


def game_info(game: Game, epoch: int, needs_code: bool) -> GameInfo:
    extras: dict[str, Any] = {"kind_names": list(game.kinds), "body_radius_m": BODY_RADIUS_M}
    return GameInfo(**dict(game), **extras, epoch=epoch, needs_code=needs_code)


@routes.get("/api/game")
async def game(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    report = requested_room(request).core.report
    if report not in _game_replies:
        info = game_info(report.game, report.epoch, needs_code=bool(service.settings.join_code))
        hosting = {"needs_ticket": bool(service.settings.tickets_only), "room_options": report.venue.options}
        _game_replies[report] = info.model_copy(update=hosting).model_dump_json().encode()
    response = web.Response(body=_game_replies[report], content_type="application/json", charset="utf-8")
    response[SHARED_BODY] = True
    return response


@routes.get("/api/scores")
@routes.get("/api/admin/scores")
async def scores(request: web.Request) -> web.Response:
    service, period = request.app[SERVICE], request.query.get("period", "all")
    if period not in ("all", "today"):
        raise Refused(400, "period: should be 'all' or 'today'")
    if (best := request.query.get("best", "0")) not in ("0", "1", "false", "true"):
        raise Refused(400, "best: should be 1 or 0")
    room = requested_room(request)
    played = room.package.game if room.code else service.rooms.offers.package(request.query.get("game")).game
    runs = await service.scores.page(played, period == "today", best in ("1", "true"))
    for_operator = has_token(request, service.settings.admin_token)
    pages = await service.replays.pages(runs)
    rows = [_score_row(run, page, room.code, for_operator) for run, page in zip(runs, pages, strict=True)]
    return web.json_response(
        {
            "game": played.name,
            "title": played.words.title or played.name,
            "rank_by": played.rules.rank_by,
            "scores": rows,
        }
    )


def _score_row(run: StoredRun, replay: str | None, room: str | None, for_operator: bool) -> dict[str, Any]:
    """A private room's recording is for those who know that room's code."""
    may_watch = for_operator or run.room in (None, room)
    row = {name: getattr(run, name) for name in ("name", "survived_s", "kills", "ended_at", "points")} | {
        "won": None if run.won is None else bool(run.won),
        "verified": run.account is not None,
        "replay": replay if may_watch else None,
    }
    return row | {"account": run.account} if for_operator else row


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    if not service.settings.public_metrics:
        require_token(request, "admin", service.settings.admin_token)
    gauges: dict[str, tuple[str, float]] = {
        "broker_link_up": ("Whether messages get through the broker", service.broker.live),
        "healthy_rezzers": ("Rezzers that are given monsters", len(service.rooms.pool.ready())),
        "unwritten_runs": ("Runs waiting for the database", service.scores.unwritten),
        "lost_runs": ("Runs dropped because too many were waiting", service.scores.lost),
    }
    node = service.node
    games = {name: counts.copy() for name, counts in service.rooms.past_counts.items()}
    for room in service.rooms.open.values():
        report = room.core.report
        figures = games.setdefault(report.game.name, Counter())
        if room.code is None and node and not node.serves(None):
            continue  # an empty stand-in for the main room
        figures.update(population=report.population, cap=report.game.cap, active_players=report.active, rooms=1)
        figures.update(counts_of(room))
    measured = Figures(gauges | _node_gauges(node), games, _node_counters(node)) if node else Figures(gauges, games)
    return web.Response(body=measured.exposition(), headers={"Content-Type": CONTENT_TYPE_LATEST})


def _node_gauges(node: Node) -> dict[str, tuple[str, float]]:
    membership, chart = node.membership, node.membership.chart
    waiting = [room for room in chart.rooms if chart.owner(room) is None]
    return {
        "nodes": ("Nodes in the cluster, as this one last read", len(chart.nodes)),
        "database_up": ("Whether this node has the database", membership.has_database()),
        "draining": ("Whether this node is being drained", membership.draining),
        "waiting_rooms": ("The cluster's rooms that wait for a node", len(waiting)),
    }


def _node_counters(node: Node) -> dict[str, tuple[str, float]]:
    return {
        "rooms_taken": ("Rooms that this node has taken up", node.moves["taken"]),
        "rooms_given": ("Rooms that this node has handed over", node.moves["given"]),
    }


@routes.get("/{page:admin|scores}/")
async def without_slash(request: web.Request) -> web.Response:
    """The pages' own links are relative, and would lead nowhere from under a slash."""
    location = URL(f"../{request.match_info['page']}").with_query(request.query)
    return web.Response(status=308, headers={"Location": str(location)})


@routes.get("/")
@routes.get("/scores")
@routes.get("/admin")
@routes.get("/replay")
@routes.get(r"/static/{name:[a-z]+\.(?:js|css)}")
async def page(request: web.Request) -> web.StreamResponse:
    path = request.app[SERVICE].settings.pages / (_PAGES.get(request.path) or request.match_info["name"])
    if not path.is_file():
        raise Refused(404, "no such file; in a checkout, `make web` builds the pages")
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
    return web.FileResponse(path, limits.HTTP_FILE_CHUNK_BYTES, headers=headers)
