"""Tells from a file's content whether a browser can show or play it, and how large it is."""

import contextlib
import io
import warnings
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.game.art import PICTURE_TYPES, SOUND_TYPES

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow's names for the formats. A camera's JPEG often holds a second picture, which makes it an MPO.
_PICTURE_ENDINGS = {"PNG": "png", "JPEG": "jpg", "MPO": "jpg", "GIF": "gif", "WEBP": "webp", "BMP": "bmp"}
_OPENED = [name for name in _PICTURE_ENDINGS if name != "MPO"]
_SOUND_ENDINGS = {media_type: ending for ending, media_type in SOUND_TYPES.items()}
_ORIENTATION_TAG = 0x0112
_ON_ITS_SIDE = (5, 6, 7, 8)
_TOO_WIDE = f"a side may have {limits.PICTURE_SIDE_PX} pixels"


class Unusable(Exception):
    """Its text follows the file's name."""


class Facts(NamedTuple):
    ending: str
    width: int = 0
    """As a browser shows it; 0 for a sound."""
    height: int = 0
    animated: bool = False
    seconds: float = 0.0
    """Of a sound, summed over its channels."""


def of_picture(content: bytes) -> Facts:
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=_OPENED) as image:
            return _measure(image)
    except Unusable:
        raise
    except Image.DecompressionBombError as error:
        raise Unusable(f"is far too large: {_TOO_WIDE}") from error
    except UnidentifiedImageError as error:
        raise Unusable(f"is not a picture of a supported format; save it as {_one_of(PICTURE_TYPES)}") from error
    except Exception as error:
        # Pillow's decoders raise errors of every type.
        raise Unusable(f"is damaged or cut short ({error})") from error


def of_sound(content: bytes) -> Facts:
    from tinytag import TinyTag, TinyTagException, UnsupportedFormatError

    unsupported = f"is not a sound that browsers play; save it as {_one_of(SOUND_TYPES)}"
    try:
        sound = TinyTag.get(file_obj=io.BytesIO(content), tags=False)
    except UnsupportedFormatError as error:
        raise Unusable(unsupported) from error
    except TinyTagException as error:
        raise Unusable(f"is damaged or cut short ({error})") from error
    if not sound.duration:
        raise Unusable("holds no sound, or is cut short")
    ending = _SOUND_ENDINGS.get((sound.mime_type or "").partition(";")[0])
    if ending is None:
        raise Unusable(unsupported)
    return Facts(ending, seconds=sound.duration * (sound.channels or 1))


def _measure(image: "Image") -> Facts:
    width, height = image.size
    if max(width, height) > limits.PICTURE_SIDE_PX:
        raise Unusable(f"is {width} x {height}, and {_TOO_WIDE}")
    ending = _PICTURE_ENDINGS[str(image.format)]
    animated = ending != "jpg" and getattr(image, "is_animated", False)
    image.load()
    # Browsers ignore notes that they cannot read.
    with contextlib.suppress(Exception):
        if image.getexif().get(_ORIENTATION_TAG) in _ON_ITS_SIDE:
            width, height = height, width
    return Facts(ending, width, height, animated)


def _one_of(endings: Collection[str]) -> str:
    *others, last = (ending.upper() for ending in endings)
    return f"{', '.join(others)} or {last}"
