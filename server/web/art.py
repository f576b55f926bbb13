"""The route of the games' pictures and sounds. A file's path is its content's hash, so it is cached for good."""

from aiohttp import web

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.art import FILE_PATTERN, PICTURE_TYPES, SOUND_TYPES
from rezhorde.server.web.addresses import client_address
from rezhorde.server.web.bodies import SHARED_BODY
from rezhorde.server.web.requests import SERVICE

routes = web.RouteTableDef()
_MEDIA_TYPES = PICTURE_TYPES | SOUND_TYPES


@routes.get(f"/art/{{file:{FILE_PATTERN}}}")
async def art(request: web.Request) -> web.StreamResponse:
    service, file = request.app[SERVICE], request.match_info["file"]
    headers = {
        "Content-Type": _MEDIA_TYPES[file.partition(".")[2]],
        "Cache-Control": "public, max-age=31536000, immutable",
    }
    for package in service.packages():
        if request.path in package.art:
            response = web.Response(body=package.art[request.path], headers=headers)
            response[SHARED_BODY] = True
            return response
    if kept := await service.replays.art(file, client_address(request, service.settings)):
        return web.FileResponse(kept, limits.HTTP_FILE_CHUNK_BYTES, headers=headers)
    raise Refused(404, "no game or recording has that file")
