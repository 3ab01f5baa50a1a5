"""The bundle: a zip of `manifest.json`, `bodies.jsonl` and `files/<sha256>`."""

import io
import json
import os
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO

from pydantic import ValidationError

from .errors import BundleError
from .model import FORMAT, Info, Manifest, Prompt, adapter, encode
from .version import __version__

MANIFEST = "manifest.json"
BODIES = "bodies.jsonl"
FILES = "files/"


def write_bundle(target: IO[bytes], info: Info, prompts: Sequence[Prompt]) -> None:
    """Write the same bytes for the same prompts, on any machine."""
    manifest = Manifest(format=FORMAT, promptc=__version__, server=info, prompts=[p.entry for p in prompts])
    blobs: dict[str, bytes] = {}
    for shared in {id(prompt.blobs): prompt.blobs for prompt in prompts}.values():
        blobs.update(shared)
    with zipfile.ZipFile(target, "w") as archive:
        _add(archive, BODIES, (part for prompt in prompts for part in (prompt.body, b"\n")))
        for key in sorted(blobs):
            _add(archive, FILES + key, [blobs[key]])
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
            blobs = {n.removeprefix(FILES): archive.read(n) for n in archive.namelist() if n.startswith(FILES)}
            with io.BufferedReader(archive.open(BODIES), 1 << 20) as lines:  # type: ignore[type-var]
                pairs = zip(manifest["prompts"], lines, strict=True)
                prompts = [Prompt(entry, line[:-1], blobs) for entry, line in pairs]
        if any(file["digest"] not in blobs for prompt in prompts for file in prompt.entry.get("files", ())):
            raise ValueError("an attachment is missing")
    except BundleError:
        raise
    except Exception as error:  # zipfile raises a dozen kinds, depending on which byte is wrong
        raise BundleError(
            f"{name} is damaged, or is not a promptc bundle. Build it again with `promptc build`."
        ) from error
    return manifest["server"], prompts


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
