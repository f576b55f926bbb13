"""What a player's name or a game's label may hold."""

import unicodedata

from rezhorde.protocol import limits

# Persian, Indic scripts and emoji need the two joiners; other format characters can disguise text.
_JOINERS = "\u200c\u200d"
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"


def clean_text(text: str) -> str:
    if any(unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") and c not in _JOINERS for c in text):
        raise ValueError("must not hold control characters")
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not any(unicodedata.category(c)[0] not in "MZ" and c not in _JOINERS + _BLANK_LETTERS for c in text):
        raise ValueError("must not be empty")
    return text


def clean_name(name: str) -> str:
    name = clean_text(name)
    if len(name) > limits.NAME_CHARS:
        raise ValueError(f"must be at most {limits.NAME_CHARS} characters long")
    return name
