"""The page's own painter of the ground, alone in a browser, with no server."""

import base64
import io
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image

from rezhorde.authoring.game_file import Sources, load_game

_WEB = Path(__file__).parents[2] / "hud_client" / "web"
# Every request is answered by the test, so nothing listens here.
_URL = "http://127.0.0.1"
_SCRIPT = """
import { Gallery } from "./src/play/gallery";
import { Ground } from "./src/play/ground";

window.show = async (game) => {
  window.gallery = new Gallery(location.origin);
  Object.assign(window, { game, ground: new Ground(gallery) });
  gallery.follow(game);
};
window.paint = ({ left, top, width, height, scale, lean, timeS, sides }) => {
  const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { alpha: false });
  const seen = { x: left / scale, y: top / scale, w: width / scale, h: height / scale };
  for (const side of sides) ground[side](pen, { game, seen, scale, lean, timeS });
  return pen.canvas.toDataURL().split(",")[1];
};
"""
VOID = (10, 12, 17)


class Painter:
    def __init__(self, browser):
        bundling = [_WEB / "node_modules/.bin/esbuild", "--bundle", "--log-level=warning"]
        script = subprocess.run(bundling, input=_SCRIPT, cwd=_WEB, check=True, capture_output=True, text=True).stdout
        self.art = {}
        self.page = browser.open(_URL, prepare=lambda page: page.route("**/*", self._answer))
        self.page.add_script_tag(content=script)

    def _answer(self, route):
        route.fulfill(body=self.art.get(urlsplit(route.request.url).path, b""), content_type="text/html")

    def show(self, game_file):
        sources = Sources()
        game = load_game(game_file, sources)
        assert game.map.drawing, sources.warnings
        self.art = sources.art
        self.page.evaluate("text => show(JSON.parse(text))", game.model_dump_json())
        self.page.wait_for_function("ground.showsTiles(game)", polling=5)
        return game

    def paint(self, width, height, scale, left=0, top=0, time_s=0, lean=False, sides=("draw", "drawAbove")):
        """Rows of red, green and blue. `scale` is in pixels to the metre."""
        sight = {"left": left, "top": top, "width": width, "height": height, "scale": scale}
        png = self.page.evaluate("sight => paint(sight)", sight | {"lean": lean, "timeS": time_s, "sides": list(sides)})
        return np.array(Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")).astype(int)
