"""The bundle: a zip of `manifest.json`, `bodies.jsonl` and `files/<sha256>`.

The prompts' bodies share one member, because opening a member for each of thousands would double a server's start.
"""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from typing import IO

from pydantic_core import from_json

from .blobs import BlobStore
from .errors import BundleError
from .model import FORMAT, Argument, Entry, Info, Json, Manifest, Prompt, SharedChoices, adapter, encode
from .version import __version__

MANIFEST = "manifest.json"
BODIES = "bodies.jsonl"
FILES = "files/"


def write_bundle(target: IO[bytes], info: Info, prompts: Sequence[Prompt]) -> None:
    """Write the same bytes for the same prompts, on any machine. Each prompt's `blobs` must be only its own."""
    owners = {key: prompt for prompt in prompts for key in prompt.blobs if key != prompt.entry["body"]}
    choices: dict[str, SharedChoices] = {}
    entries = [_without_shared_choices(prompt.entry, choices) for prompt in prompts]
    files = sorted(owners | choices)
    manifest = Manifest(format=FORMAT, promptc=__version__, server=info, prompts=entries, files=files)
    with zipfile.ZipFile(target, "w") as archive:
        add_member(archive, BODIES, (prompt.body + b"\n" for prompt in prompts))
        for key in files:
            add_member(archive, FILES + key, [encode(choices[key]) if key in choices else owners[key].blobs[key]])
        add_member(archive, MANIFEST, [encode(manifest)])


def _without_shared_choices(entry: Entry, taken: dict[str, SharedChoices]) -> Entry:
    """The entry as a manifest holds it. The lists that it then only names go to `taken`."""
    arguments: list[Argument] = []
    for argument in entry["arguments"]:
        if isinstance(choices := argument.get("choices"), SharedChoices):
            taken[choices.digest] = choices
            argument = argument | {"choices_from": choices.digest}
            del argument["choices"]
        arguments.append(argument)
    return entry | {"arguments": arguments}


def _restore_shared_choices(entries: list[Entry], blobs: BlobStore) -> None:
    load = cache(lambda key: SharedChoices(adapter(list[str]).validate_json(blobs[key])))
    for entry in entries:
        for argument in entry["arguments"]:
            if "choices_from" in argument:
                argument["choices"] = load(argument.pop("choices_from"))


def add_member(archive: zipfile.ZipFile, name: str, parts: Iterable[bytes]) -> None:
    member = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
    member.create_system = 3
    member.external_attr = 0o100644 << 16
    with archive.open(member, "w") as stream:
        stream.writelines(parts)


def read_bundle(path: str | os.PathLike[str]) -> tuple[Info, list[Prompt], str]:
    """Read every byte now, against the zip's checksums, so that nothing done to the file later matters.

    The last of the three results is the file's digest.
    """
    if os.path.isdir(path):
        raise BundleError(f"{path} is a folder, not a bundle. Compile it with `promptc build`, or use `promptc.load`.")
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise BundleError(f"Cannot read {path}: {error.strerror}.") from error
        try:
            archive = stack.enter_context(zipfile.ZipFile(stream))
            _check_sizes(archive, os.fstat(stream.fileno()).st_size, path)
            manifest = from_json(archive.read(MANIFEST))
            _check(manifest, path)
            blobs = read_content(archive, manifest)
            prompts = [Prompt(entry, blobs, format=manifest["format"]) for entry in manifest["prompts"]]
            stream.seek(0)
            return manifest["server"], prompts, hashlib.file_digest(stream, "sha256").hexdigest()
        except BundleError:
            raise
        except Exception as error:  # zipfile raises a dozen kinds, depending on which byte is wrong
            message = f"{path} is damaged, or is not a promptc bundle. Build it again with `promptc build`."
            raise BundleError(message) from error


def _check_sizes(archive: zipfile.ZipFile, size: int, path: object) -> None:
    """promptc compresses nothing, so reading a bundle never takes more room than the bundle does."""
    members = archive.infolist()
    if MANIFEST in archive.NameToInfo and any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise BundleError(
            f"{path} is damaged, or is not a promptc bundle: its parts are compressed, as when it is unzipped and "
            "zipped again. Use the file that `promptc build` wrote."
        )
    if sum(member.compress_size for member in members) > size or MANIFEST not in archive.NameToInfo:
        raise zipfile.BadZipFile


def _check(manifest: Json, path: object) -> None:
    if manifest["format"] > FORMAT:
        raise BundleError(
            f"{path} was built by a newer promptc: its format is {manifest['format']}, and this version reads up to "
            f"{FORMAT}. Upgrade promptc, or build the catalog again with this version."
        )
    # A few prompts at a time, because pydantic copies what it checks.
    for start in range(0, len(manifest["prompts"]) + 1, 100):
        part = {"prompts": manifest["prompts"][start : start + 100], "files": [] if start else manifest["files"]}
        adapter(Manifest).validate_python(manifest | part, strict=True)


def read_content(archive: zipfile.ZipFile, manifest: Manifest) -> BlobStore:
    """The bodies and the files. The lists of choices that the manifest only names are put back into it."""
    blobs = BlobStore(sum(member.file_size for member in archive.infolist()))
    for key in dict.fromkeys(manifest["files"]):
        blobs.put(key, archive.read(FILES + key))
    with io.BufferedReader(archive.open(BODIES), 1 << 18) as lines:  # type: ignore[type-var]
        for entry, line in zip(manifest["prompts"], lines, strict=True):
            blobs.put(entry["body"], line[:-1])
    blobs.finish()
    _restore_shared_choices(manifest["prompts"], blobs)
    return blobs
