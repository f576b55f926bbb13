"""A Tiled map as it was drawn."""

from rezhorde.protocol.game.sections import Section


class Drawing(Section):
    pixels_per_m: float
    """The map's own pixels."""
    images: list[str]
    """The names in the game's `art` of the pictures that it is drawn from."""
