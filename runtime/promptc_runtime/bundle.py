"""The bundle: a zip of `manifest.json`, `bodies.jsonl` and `files/<sha256>`.

The prompts' bodies share one member, because opening a member for each of thousands would double a server's start.
"""

import io
import json
import os
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO

from pydantic import ValidationError

from .errors import BundleError
from .model import FORMAT, Info, Manifest, Prompt, adapter, encode
from .shelf import Shelf
from .version import __version__

MANIFEST = "manifest.json"
BODIES = "bodies.jsonl"
FILES = "files/"


def write_bundle(
    target: IO[bytes], info: Info, prompts: Sequence[Prompt], keys: Iterable[Iterable[str]] | None = None
) -> None:
    """Write the same bytes for the same prompts, on any machine. `keys` says which of its blobs each prompt needs."""
    manifest = Manifest(format=FORMAT, promptc=__version__, server=info, prompts=[p.entry for p in prompts])
    pairs = zip(prompts, keys or (prompt.blobs for prompt in prompts), strict=True)
    owners = {key: prompt for prompt, needed in pairs for key in needed if key != prompt.entry["body"]}
    with zipfile.ZipFile(target, "w") as archive:
        _add(archive, BODIES, (prompt.body + b"\n" for prompt in prompts))
        for key in sorted(owners):
            _add(archive, FILES + key, [owners[key].blobs[key]])
        _add(archive, MANIFEST, [encode(manifest)])


def _add(archive: zipfile.ZipFile, name: str, parts: Iterable[bytes]) -> None:
    member = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
    member.create_system = 3
    member.external_attr = 0o100644 << 16
    with archive.open(member, "w") as stream:
        stream.writelines(parts)


def read_bundle(path: str | os.PathLike[str]) -> tuple[Info, list[Prompt]]:
    """Read every byte now, against the zip's checksums, so that nothing done to the file later matters."""
    if os.path.isdir(path):
        raise BundleError(f"{path} is a folder, not a bundle. Compile it with `promptc build`, or use `promptc.load`.")
    try:
        with open(path, "rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise BundleError(f"Cannot read {path}: {error.strerror}.") from error


def read_stream(stream: IO[bytes], name: str) -> tuple[Info, list[Prompt]]:
    try:
        with zipfile.ZipFile(stream) as archive:
            manifest = _manifest(archive.read(MANIFEST), name)
            shelf = Shelf(sum(member.file_size for member in archive.infolist()))
            for member in (member for member in archive.namelist() if member.startswith(FILES)):
                shelf.put(member.removeprefix(FILES), archive.read(member))
            with io.BufferedReader(archive.open(BODIES), 1 << 18) as lines:  # type: ignore[type-var]
                for entry, line in zip(manifest["prompts"], lines, strict=True):
                    shelf.put(entry["body"], line[:-1])
        if any(file["digest"] not in shelf for entry in manifest["prompts"] for file in entry.get("files", ())):
            raise ValueError("an attachment is missing")
    except BundleError:
        raise
    except Exception as error:  # zipfile raises a dozen kinds, depending on which byte is wrong
        raise BundleError(
            f"{name} is damaged, or is not a promptc bundle. Build it again with `promptc build`."
        ) from error
    return manifest["server"], [Prompt(entry, shelf) for entry in manifest["prompts"]]


def _manifest(content: bytes, name: str) -> Manifest:
    try:
        manifest: Manifest = adapter(Manifest).validate_json(content)
    except ValidationError:
        _check_format(json.loads(content)["format"], name)
        raise
    _check_format(manifest["format"], name)
    return manifest


def _check_format(found: int, name: str) -> None:
    if found > FORMAT:
        raise BundleError(
            f"{name} was built by a newer promptc: its format is {found}, and this version reads up to {FORMAT}. "
            "Upgrade promptc, or build the catalog again with this version."
        )
