"""Whether text can be seen on its background."""

_LEAST_CONTRAST = 12
"""Of 255, in red, green or blue."""


def look_alike(one: str, other: str) -> bool:
    """Whether nobody could tell two colours apart. One that is not written in hex is only like itself."""
    try:
        contrasts = [abs(a - b) for a, b in zip(bytes.fromhex(one), bytes.fromhex(other), strict=True)]
        return max(contrasts) < _LEAST_CONTRAST
    except ValueError:
        return one == other
