"""What a game file's own tables may say of art, and what they then inherit."""

from collections.abc import Iterator

from rezhorde.authoring.explanations import Location
from rezhorde.authoring.schema import Node
from rezhorde.protocol.game.art import Sprite


def derived_keys(fields: Node) -> list[str]:
    """Those that a file sets, though only the loader may."""
    keys = [".".join(map(str, (*location, "sheet"))) for location, look in _looks(fields) if "sheet" in look]
    if "art" in fields:
        keys.append("art")
    if isinstance(fields.get("map"), dict) and "drawing" in fields["map"]:
        keys.append("map.drawing")
    return keys


def drop_replaced_sprites(base: Node, fields: Node) -> None:
    """A look that names its own image has no use for the frames and the size of the one that it replaces."""
    replaced = {location for location, look in _looks(fields) if "image" in look}
    for location, look in _looks(base):
        for key in Sprite.model_fields if location in replaced else ():
            look.pop(key, None)


def _looks(table: Node, location: Location = ()) -> Iterator[tuple[Location, Node]]:
    for key, value in table.items():
        # Directly under [kinds] and its like, any word is an entry's name.
        is_entry = len(location) == 1 and location[0] not in ("player", "gun")
        if not isinstance(value, dict) or (key == "data" and not is_entry):
            continue
        if key == "look" and not is_entry:
            yield (*location, key), value
        else:
            yield from _looks(value, (*location, key))
