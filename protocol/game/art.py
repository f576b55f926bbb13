"""The game file's pictures and sounds. The server reads none of this: it is for clients."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from rezhorde.protocol import limits
from rezhorde.protocol.game.sections import DERIVED, Data, Label, Metres, Section, kind_key

FileName = Annotated[str, Field(max_length=limits.ART_NAME_CHARS)]
Pixels = Annotated[int, Field(ge=1, le=limits.PICTURE_SIDE_PX)]
Turning = Literal["mirror", "rotate", "never"]
WAYS = ("right", "left", "up", "down")
# The animations that the page plays, by the table that a look is in. Each may have a way, as in `walk_up`.
PLAYED = {
    "kinds": ("idle", "walk", "strike", "hurt", "die", "sleep"),
    "player": ("idle", "walk", "strike", "die"),
    "props": ("idle", "open", "damaged", "broken"),
}
# By a file's ending on the server. A browser runs none of these.
PICTURE_TYPES = {"png": "image/png", "jpg": "image/jpeg", "gif": "image/gif", "webp": "image/webp", "bmp": "image/bmp"}
SOUND_TYPES = {"ogg": "audio/ogg", "mp3": "audio/mpeg", "wav": "audio/wav", "flac": "audio/flac", "m4a": "audio/mp4"}
HASH_CHARS = 32
FILE_PATTERN = rf"[0-9a-f]{{{HASH_CHARS}}}\.(?:{'|'.join(PICTURE_TYPES | SOUND_TYPES)})"
AnimationName = Annotated[Label, AfterValidator(kind_key)]
FrameNumbers = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1, max_length=limits.ANIMATION_FRAMES)]


class Cut(Section):
    """One frame: a rectangle of a picture, in pixels."""

    x: int
    y: int
    w: int
    h: int
    left: int = 0
    """Where it lies in the whole frame, if its empty edges were trimmed."""
    top: int = 0
    seconds: float
    """How long it is shown."""


class Sheet(Section):
    """A sprite's frames, whichever way the game file gave them."""

    width: int
    """Of a whole frame, in pixels."""
    height: int
    animations: dict[str, list[Cut]]
    """`idle` is always there."""


class Sprite(Section):
    image: FileName | None = None
    """A picture, or Aseprite's JSON export, relative to this file; empty for none."""
    frame: Annotated[list[Pixels], Field(min_length=2, max_length=2)] | None = None
    """`[width, height]` in pixels, which cuts the picture into a grid. Frames count from 0, row by row."""
    animations: dict[AnimationName, FrameNumbers] = Field(default={}, max_length=limits.ANIMATIONS)
    """The frames of each, as in `{ walk = [0, 1, 2, 3] }`. Without any, and without tags, all frames are `idle`."""
    tags: dict[AnimationName, str] = Field(default={}, max_length=limits.ANIMATIONS)
    """For an Aseprite tag that has another name than its animation, as in `{ strike = "Attack" }`."""
    fps: Annotated[float, Field(ge=0.1, le=60)] | None = None
    """Frames a second; by default 8, or Aseprite's own durations."""
    width_m: Metres | None = None
    """How wide a frame is drawn; by default, to suit the thing's size."""
    anchor: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=2, max_length=2)] = Field(
        default=[0.5, 0.5]
    )
    """The point of a frame that lies on the thing's centre, as shares of its width and height."""
    turns: Turning | None = None
    """How it faces its way. By default, monsters and players `mirror`, projectiles `rotate`, and the rest `never`."""
    faces: Literal["right", "left", "up", "down"] = "right"
    """The way that it is drawn facing."""
    smooth: bool = False
    """Whether it is blended when it is enlarged. Pixel art is not."""
    sheet: Annotated[Sheet | None, DERIVED] = None
    """The frames of `image`, which by then names the picture itself."""


class Effect(Section):
    """A brief sight, a sound or both, which changes no rule."""

    look: Sprite = Field(default_factory=Sprite)
    sound: FileName | None = None
    """A sound file, relative to this file; empty for none."""
    data: Data = Field(default={})
    """Anything, for your own script and client."""
