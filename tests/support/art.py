"""Pictures, sounds and Aseprite exports, made on the spot."""

import json
import wave

from PIL import Image


def write_picture(path, width=16, height=16, color="red", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (width, height), color).save(path, **options)
    return path


def write_sound(path, seconds=0.1):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(96 + step % 64 for step in range(round(8000 * seconds))))
    return path


def write_export(path, frames=4, tags=(), layout="hash", image=None, **first_frame):
    """A row of 16 x 16 frames, each 100 ms longer than the last. A tag is (name, from, to, direction)."""
    picture = write_picture(path.with_suffix(".png"), 16 * frames, 16)
    listed = [
        {
            "frame": {"x": 16 * number, "y": 0, "w": 16, "h": 16},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, "w": 16, "h": 16},
            "sourceSize": {"w": 16, "h": 16},
            "duration": 100 * (number + 1),
        }
        for number in range(frames)
    ]
    listed[0] |= first_frame
    by_name = {f"{path.stem} {number}.aseprite": frame for number, frame in enumerate(listed)}
    meta = {
        "image": image or picture.name,
        "frameTags": [dict(zip(("name", "from", "to", "direction"), tag, strict=True)) for tag in tags],
    }
    array = [{"filename": name} | frame for name, frame in by_name.items()]
    path.write_text(json.dumps({"frames": by_name if layout == "hash" else array, "meta": meta}))
    return path
