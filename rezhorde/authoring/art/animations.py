"""Which frames each of a sprite's animations has, by their numbers."""

from collections.abc import Callable

from rezhorde.authoring.art.files import ArtError
from rezhorde.protocol import limits
from rezhorde.protocol.game.art import WAYS, Sprite
from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.text import closest, suggest

Animations = dict[str, list[int]]
Played = tuple[str, ...]
"""The animations that the page plays for this kind of look."""
Warn = Callable[[str], None]


def tagged(sprite: Sprite, tags: Animations, played: Played, file_name: str) -> Animations:
    """Aseprite's tags as animations. One that `tags` gives another name keeps its own too, if the page plays that."""
    by_key = {kind_key(tag): numbers for tag, numbers in tags.items()}
    for name, tag in sprite.tags.items():
        if kind_key(tag) not in by_key and name in by_key:
            raise ArtError(f'{file_name} has no tag {tag!r}; the animation comes first, as in {tag} = "{name}"')
        if kind_key(tag) not in by_key:
            hint = suggest(tag, tags) if tags else "; export it with Meta: Tags ticked"
            raise ArtError(f"{file_name} has no tag {tag!r}{hint}")
    renamed = {kind_key(tag) for tag in sprite.tags.values()}
    own = {key: numbers for key, numbers in by_key.items() if key not in renamed or _without_way(key) in played}
    return own | {name: by_key[kind_key(tag)] for name, tag in sprite.tags.items()}


def checked(animations: Animations, count: int, file_name: str, hint: str = "") -> Animations:
    """`count` is how many frames the file has."""
    if len(animations) > limits.ANIMATIONS:
        raise ArtError(f"{file_name} has {len(animations)} animations, and the limit is {limits.ANIMATIONS}")
    if not animations and count > limits.ANIMATION_FRAMES:
        raise ArtError(f"{file_name} has {count} frames, and an animation may have {limits.ANIMATION_FRAMES}")
    for name, numbers in animations.items():
        if not 1 <= len(numbers) <= limits.ANIMATION_FRAMES:
            raise ArtError(f"{file_name}: {name} has {len(numbers)} frames, not 1 to {limits.ANIMATION_FRAMES}")
        if max(numbers) >= count:
            has = "only frame 0" if count == 1 else f"frames 0 to {count - 1}"
            raise ArtError(f"{file_name} has {has}, and {name} names frame {max(numbers)}{hint}")
    return animations


def with_idle(animations: Animations, count: int, played: Played, warn: Warn) -> Animations:
    if not animations:
        return {"idle": list(range(count))}
    (first_name, first), *others = animations.items()
    # It is all that the artist drew, whatever they called it.
    if not others and _without_way(first_name) not in played and not closest(first_name, list(played)):
        return {"idle": first} | animations
    _warn_of_unplayed(list(animations), played, warn)
    return {"idle": animations.get("walk", first)[:1]} | animations


def _warn_of_unplayed(names: list[str], played: Played, warn: Warn) -> None:
    """Once every animation that the page plays is there, any others are for the maker's own client."""
    is_complete = set(played) <= {_without_way(name) for name in names}
    usable = [*played, *(f"{name}_{way}" for name in played for way in WAYS)]
    for name in [name for name in names if name not in usable]:
        unplayed = f"the page never plays an animation called {name!r}"
        if meant := closest(name, [other for other in usable if other not in names]):
            warn(f"{unplayed}; did you mean {meant!r}?")
        elif not is_complete:
            ways = ", ".join(f"_{way}" for way in WAYS)
            warn(f"{unplayed}. It plays {', '.join(played)}, which may end in {ways}; `tags` renames an Aseprite tag")


def _without_way(name: str) -> str:
    stem, _, way = name.rpartition("_")
    return stem if way in WAYS else name
