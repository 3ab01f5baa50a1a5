"""The locale that this computer's user has chosen for numbers and dates."""

import os
import subprocess
import sys
from contextlib import suppress

from promptc_runtime.notation import known_locale


def own_locale() -> str | None:
    """None if there is none, or it names no country."""
    name = _from_environment(("LC_ALL", "LC_NUMERIC")) or _from_system() or _from_environment(("LANG",))
    tag = known_locale(name.partition(".")[0].partition("@")[0])
    return tag if tag and "-" in tag else None


def _from_environment(variables: tuple[str, ...]) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")


def _from_system() -> str:
    """Windows and macOS keep it in their own settings."""
    if sys.platform == "win32":
        import ctypes

        name = ctypes.create_unicode_buffer(85)
        ctypes.windll.kernel32.GetUserDefaultLocaleName(name, len(name))
        return name.value
    if sys.platform == "darwin":
        with suppress(OSError, subprocess.SubprocessError):
            command = ["/usr/bin/defaults", "read", "-g", "AppleLocale"]
            name = subprocess.run(command, capture_output=True, text=True, timeout=5, check=True).stdout.strip()
            return _with_region(name)
    return ""


def _with_region(name: str) -> str:
    """macOS writes `en_US@rg=dezzzz` for an American English whose numbers and dates are those of Germany."""
    base, _, region = name.partition("@rg=")
    return f"{base.partition('_')[0]}_{region[:2]}" if region else name
