"""Works out a sprite's frames, from one picture, a grid or an Aseprite export."""

from pathlib import Path, PurePosixPath

from rezhorde.authoring.art.animations import Played, Warn, checked, tagged, with_idle
from rezhorde.authoring.art.aseprite import read_export
from rezhorde.authoring.art.disk import beside
from rezhorde.authoring.art.files import ArtError, ArtFile, ArtFiles
from rezhorde.protocol.game.art import PLAYED, Cut, Sheet, Sprite

_DEFAULT_FPS = 8
_STRIP_FRAMES = 3


def with_sheet(sprite: Sprite, place: Path, files: ArtFiles, played: Played, warn: Warn) -> Sprite:
    """`place` is where its `image` is."""
    if place.suffix.lower() in (".ase", ".aseprite"):
        raise ArtError(f"{files.shown(place)} is Aseprite's own file; name the JSON that Export Sprite Sheet writes")
    if place.suffix.lower() == ".svg":
        raise ArtError(f"{files.shown(place)} is an SVG, a format that is not supported; export it as a PNG")
    read = _from_export if place.suffix.lower() == ".json" else _from_grid
    picture, sheet = read(sprite, place, files, played, warn)
    if picture.facts.animated:
        warn(f"{picture.name} is animated, and only its first frame is drawn; export it as a sprite sheet")
    return sprite.model_copy(update={"image": picture.name, "sheet": sheet})


def _from_grid(sprite: Sprite, place: Path, files: ArtFiles, played: Played, warn: Warn) -> tuple[ArtFile, Sheet]:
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
    # A door may well be that long.
    if not sprite.frame and width >= _STRIP_FRAMES * height and not width % height and played != PLAYED["props"]:
        warn(f"{size}, and is drawn whole; if it holds {width // height} frames, write frame = [{height}, {height}]")

    def cut(number: int) -> Cut:
        row, column = divmod(number, columns)
        return Cut(x=column * width, y=row * height, w=width, h=height, seconds=1 / (sprite.fps or _DEFAULT_FPS))

    hint = "" if sprite.frame else "; `frame` cuts it into more"
    given = checked(sprite.animations, columns * rows, picture.name, hint)
    animations = with_idle(given, columns * rows, played, warn)
    cuts = {name: [cut(number) for number in numbers] for name, numbers in animations.items()}
    return picture, Sheet(width=width, height=height, animations=cuts)


def _from_export(sprite: Sprite, place: Path, files: ArtFiles, played: Played, warn: Warn) -> tuple[ArtFile, Sheet]:
    name = files.shown(place)
    export = read_export(name, files.read(place))
    if sprite.frame:
        raise ArtError(f"{name} gives its own frames, so leave `frame` out")
    picture = files.picture(_picture_of(place, export.image))
    for number, cut in enumerate(export.frames):
        if cut.x + cut.w > picture.width or cut.y + cut.h > picture.height:
            size = f"{picture.width} x {picture.height}"
            raise ArtError(f"{name}: frame {number} lies beyond {picture.name}, which is {size}; export both again")
    given = checked(tagged(sprite, export.tags, played, name) | sprite.animations, len(export.frames), name)
    if not given and len(export.frames) > 1 and "die" in played:
        warn(f"{name} has no tags, so all its frames play as `idle`; export it with Meta: Tags ticked")
    animations = with_idle(given, len(export.frames), played, warn)
    frames = [cut.model_copy(update={"seconds": 1 / sprite.fps}) if sprite.fps else cut for cut in export.frames]
    cuts = {name: [frames[number] for number in numbers] for name, numbers in animations.items()}
    return picture, Sheet(width=export.width, height=export.height, animations=cuts)


def _picture_of(export: Path, written: str) -> Path:
    """Older versions of Aseprite write the whole path on the artist's machine. The two files then travel together."""
    plain = written.replace("\\", "/")
    is_whole = plain.startswith("/") or plain[1:2] == ":"
    return beside(export, PurePosixPath(plain).name if is_whole else plain)
