"""Works out a sprite's frames, from one picture, a grid or an Aseprite export."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from rezhorde.authoring.art.aseprite import read_export
from rezhorde.authoring.art.files import ArtError, ArtFile, ArtFiles, beside
from rezhorde.protocol import limits
from rezhorde.protocol.game.art import PLAYED, Cut, Sheet, Sprite
from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.text import suggest

_DEFAULT_FPS = 8
Warn = Callable[[str], None]


def with_sheet(sprite: Sprite, place: Path, files: ArtFiles, warn: Warn) -> Sprite:
    """`place` is where its `image` is."""
    if place.suffix.lower() in (".ase", ".aseprite"):
        raise ArtError(f"{files.name_of(place)} is Aseprite's own file; name the JSON that Export Sprite Sheet writes")
    read = _from_export if place.suffix.lower() == ".json" else _from_grid
    picture, sheet = read(sprite, place, files, warn)
    if picture.animated:
        warn(f"{picture.name} is animated, and only its first frame is drawn; export it as a sprite sheet")
    return sprite.model_copy(update={"image": picture.name, "sheet": sheet})


def _from_grid(sprite: Sprite, place: Path, files: ArtFiles, warn: Warn) -> tuple[ArtFile, Sheet]:
    picture = files.picture(place)
    if sprite.tags:
        raise ArtError(f"{picture.name} is a picture, and `tags` is for Aseprite's JSON export; use `animations`")
    width, height = sprite.frame or (picture.width, picture.height)
    columns, rows = picture.width // width, picture.height // height
    size = f"{picture.name} is {picture.width} x {picture.height}"
    if not columns or not rows:
        raise ArtError(f"{size}, which is smaller than one frame of {width} x {height}")
    if picture.width % width or picture.height % height:
        warn(f"{size}, which frames of {width} x {height} do not fill")

    def cut(number: int) -> Cut:
        row, column = divmod(number, columns)
        return Cut(x=column * width, y=row * height, w=width, h=height, seconds=1 / (sprite.fps or _DEFAULT_FPS))

    hint = "" if sprite.frame else "; `frame` cuts it into more"
    animations = _checked(sprite.animations, columns * rows, picture.name, hint)
    cuts = {name: [cut(number) for number in numbers] for name, numbers in animations.items()}
    return picture, Sheet(width=width, height=height, animations=cuts)


def _from_export(sprite: Sprite, place: Path, files: ArtFiles, warn: Warn) -> tuple[ArtFile, Sheet]:
    name = files.name_of(place)
    export = read_export(name, files.read(place))
    if sprite.frame:
        raise ArtError(f"{name} gives its own frames, so leave `frame` out")
    picture = files.picture(_picture_of(place, export.image))
    for number, cut in enumerate(export.frames):
        if cut.x + cut.w > picture.width or cut.y + cut.h > picture.height:
            size = f"{picture.width} x {picture.height}"
            raise ArtError(f"{name}: frame {number} lies beyond {picture.name}, which is {size}; export both again")
    tagged = _tagged(sprite, export.tags, name)
    animations = _checked(tagged | sprite.animations, len(export.frames), name)
    frames = [cut.model_copy(update={"seconds": 1 / sprite.fps}) if sprite.fps else cut for cut in export.frames]
    cuts = {name: [frames[number] for number in numbers] for name, numbers in animations.items()}
    return picture, Sheet(width=export.width, height=export.height, animations=cuts)


def _picture_of(export: Path, written: str) -> Path:
    """Older versions of Aseprite write the whole path on the artist's machine. The two files then travel together."""
    plain = written.replace("\\", "/")
    is_whole = plain.startswith("/") or plain[1:2] == ":"
    return beside(export, PurePosixPath(plain).name if is_whole else plain)


def _tagged(sprite: Sprite, tags: dict[str, list[int]], file_name: str) -> dict[str, list[int]]:
    by_key = {kind_key(tag): numbers for tag, numbers in tags.items()}
    for tag in sprite.tags.values():
        if kind_key(tag) not in by_key:
            hint = suggest(tag, tags) if tags else "; export it with Meta: Tags ticked"
            raise ArtError(f"{file_name} has no tag {tag!r}{hint}")
    renamed = {kind_key(tag) for tag in sprite.tags.values()}
    own = {key: numbers for key, numbers in by_key.items() if key not in renamed}
    return own | {name: by_key[kind_key(tag)] for name, tag in sprite.tags.items()}


def _checked(animations: dict[str, list[int]], count: int, file_name: str, hint: str = "") -> dict[str, list[int]]:
    """Gives them with an `idle`."""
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
    return {"idle": _idle(animations, count)} | animations


def _idle(animations: dict[str, list[int]], count: int) -> list[int]:
    """For a sprite without one. An animation that is the only one plays, since it is what the artist drew."""
    if not animations:
        return list(range(count))
    if "walk" in animations:
        return animations["walk"][:1]
    first = next(iter(animations.values()))
    is_played = any(animations.keys() & set(played) for played in PLAYED.values())
    return first if len(animations) == 1 and not is_played else first[:1]
