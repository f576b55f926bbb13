"""A Tiled map as it was drawn. Places are in the map's own pixels, from the corner that its walls count from."""

from rezhorde.protocol.game.sections import Section


class TileFrame(Section):
    """A rectangle of a picture."""

    image: int
    """Which of the drawing's `images`, from 0."""
    x: int
    y: int
    w: int
    h: int
    clear: str | None = None
    """A colour of the picture, as `#rrggbb`, that counts as transparent."""
    seconds: float = 0.0
    """How long it is shown, if its stamp has other frames."""


class TileStamp(Section):
    """A tile at one size, flipped and turned in one way."""

    frames: list[TileFrame]
    matrix: list[float]
    """The six numbers of a canvas's `transform`. They take a frame, as a square of side 1, to where it is drawn."""


class TileGrid(Section):
    columns: int
    rows: int
    cell_w: float
    cell_h: float
    cells: str
    """Base64 of zlib of 16-bit little-endian numbers, row by row: 0 for an empty cell, or else 1 + a stamp's index."""
    leftward: bool = False
    """Whether each row is drawn from the right, which matters where tiles overlap."""
    upward: bool = False
    """Whether the last row is drawn first."""


class PlacedStamp(Section):
    stamp: int
    """Which of the drawing's `stamps`, from 0."""
    x: float
    y: float


class DrawnLayer(Section):
    name: str
    x: float
    """Where its grid begins, and what the places in `placed` count from."""
    y: float
    above: bool
    """Whether it hides the players."""
    opacity: float
    tint: str | None = None
    """A colour, as `#rrggbb`, that its pictures are multiplied by."""
    grid: TileGrid | None = None
    placed: list[PlacedStamp]
    """In the order of drawing."""
    repeat_x: bool = False
    """Whether what is `placed` is repeated without end, side by side."""
    repeat_y: bool = False


class Drawing(Section):
    pixels_per_m: float
    """The map's own pixels."""
    images: list[str]
    """The names in the game's `art` of the pictures that it is drawn from."""
    background: str | None = None
    """As `#rrggbbaa`."""
    stamps: list[TileStamp]
    layers: list[DrawnLayer]
    """The lowest first."""
    walls_shown: int
    """So many of the map's `walls`, from the first, are in the picture. A client draws the rest itself."""
    office_shown: bool
    """Whether the map's `office` is the Tiled map's."""
