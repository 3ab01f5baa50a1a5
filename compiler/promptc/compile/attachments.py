"""Finds, checks and stores every file that a message can attach."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse, product
from typing import Any, Literal, NamedTuple, NoReturn
from urllib.parse import quote

from promptc_runtime import PromptcError, limits, model
from promptc_runtime.arguments import convert, when_left_out
from promptc_runtime.render import budget
from promptc_runtime.templating.sandbox import Compiled
from promptc_runtime.values import is_left_out, to_text
from promptc_runtime.words import quoted

from ..diagnostics import Findings, Span
from ..source.files import Content
from ..source.nodes import Scalar
from . import documents, media
from .analysis.scope import Aspect
from .analysis.shapes import can_be_left_out
from .analysis.templates import Templates

Kind = Literal["resource", "image", "audio"]

_AS_FILE = "To send it as it is, write `resource: {file: ..., as: file}`."
_MEDIA = {"image": ("an image", "PNG, JPEG, GIF or WebP"), "audio": ("a sound file", "WAV, MP3, OGG or FLAC")}


def check_uri(found: Findings, uri: str, span: Span) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:\S+", uri):
        help = (
            "An address starts with a scheme, as in `https://example.com/page` or `notes://today`, and has no spaces."
        )
        found.error("bad-uri", span, f"{quoted(uri) if uri else 'This'} is not an address.", help)


class Wanted(NamedTuple):
    """An attachment as its message describes it."""

    kind: Kind
    path: Scalar
    uri: Scalar | None = None
    mime_type: str | None = None
    form: Literal["text", "file"] | None = None
    leave_out: Sequence[str] = ()
    """What the author knows to be missing from a document's text."""


class _Stored(NamedTuple):
    mime_type: str
    is_text: bool
    data: bytes
    digest: str
    text: "_Stored | None" = None


class _Unknown(dict[str, Any]):
    """A value that can be anything. A condition that looks at it or into it fails, which counts as 'it may hold'."""

    def __bool__(self, *_: object) -> NoReturn:
        raise RuntimeError

    __eq__ = __ne__ = __contains__ = __getitem__ = __iter__ = __len__ = items = __bool__


class Attachments:
    """The files of one prompt."""

    def __init__(self, templates: Templates) -> None:
        self.templates, self.scope, self.reader = templates, templates.scope, templates.scope.reader
        self.found = templates.found
        self.files: list[model.File] = []

    def lower(self, wanted: Wanted, when: model.Template | None) -> model.Json:
        """A `FileMessage`: the arguments that choose the file, and its index for each combination of their choices."""
        path, uri = wanted.path, wanted.uri
        lowered = {text: self._lower(text) for text in (path, uri) if text and "{" in text.value}
        names = {text: sorted(filterfalse(self.scope.is_variable, used)) for text, (_, used) in lowered.items()}
        for text in lowered:
            self._check_closed(text, names[text])
        if lowered and self.found.failed:  # these templates may rest on what was reported
            return {}
        chosen_by = sorted({name for used in names.values() for name in used})
        compiled = {text: Compiled(template) for text, (template, _) in lowered.items()}
        condition = Compiled(when, condition=True) if when and chosen_by else None
        variants = {}
        for values in self._combinations(chosen_by, path.span):
            typed = {text: self._fill(text, compiled.get(text), values) for text in (path, uri) if text}
            if None in typed.values() or not self._may_hold(condition, values):
                continue
            chosen = {name: values[name] for name in chosen_by}
            if file := self._chosen_file(wanted, typed[path] or "", chosen):
                if uri:
                    file["uri"] = typed[uri] or ""
                    check_uri(self.found, file["uri"], uri.span)
                file["mime_type"] = wanted.mime_type or file["mime_type"]
                variants[model.variant_key([*map(to_text, chosen.values())])] = self._index(file)
        return {"kind": wanted.kind, "chosen_by": chosen_by, "variants": variants}

    def _lower(self, text: Scalar) -> tuple[model.Template, set[str]]:
        """The compiled form, and the names that it uses."""
        before, self.scope.used = self.scope.used, set()
        template, used = self.templates.lower(text), self.scope.used
        self.scope.used = before | used
        return template, used

    def _chosen_file(self, wanted: Wanted, typed: str, chosen: dict[str, Any]) -> model.File | None:
        before, span = len(self.found), wanted.path.span
        file = self._read(wanted, typed)
        if not file and (left_out := next((name for name in chosen if is_left_out(chosen[name])), None)):
            del self.found[before:]
            message = f"`{left_out}` can be left out, and then this names no file."
            help = f"Give it a `default`, or add `when: {left_out}`."
            self.found.error("missing-file", span, message, help, kind="may-be-left-out", arguments=(left_out,))
        return file

    def _index(self, file: model.File) -> int:
        if file not in self.files:
            self.files.append(file)
        return self.files.index(file)

    def _check_closed(self, text: Scalar, names: list[str]) -> None:
        for name in names:
            argument = self.scope.argument(name)
            if name in self.scope.local:
                message = f"`{name}` comes from `for`, so it cannot choose a file or its address."
            elif argument and "choices" in argument and argument.get("type") != "list":
                continue
            elif argument or (name not in self.scope.own and name not in self.scope.variables):
                message = f"`{name}` can be anything, so it cannot choose a file or its address."
            else:  # its own mistake was reported
                continue
            start = text.value.find(name)
            span = text.part(start, start + len(name)) if start >= 0 else text.span
            help = "Use an argument that has `choices` and is not a list, or one message with a `when` for each file."
            self.found.error("open-path", span, message, help)

    def _combinations(self, names: list[str], span: Span) -> Iterator[dict[str, Any]]:
        options = []
        for argument in filter(None, map(self.scope.argument, names)):
            left_out = [when_left_out(argument)] if can_be_left_out(argument) else []
            options.append([convert(argument, choice) for choice in argument["choices"]] + left_out)
        if math.prod(map(len, options)) > limits.FILE_VARIANTS:
            message = f"These choices can be combined in more than {limits.FILE_VARIANTS:,} ways."
            self.found.error("too-large", span, message, "Use fewer arguments in the path.")
            return
        others = dict.fromkeys(self.scope, _Unknown()) if names else {}
        variables = {name: self.scope.variable(name) for name in self.scope.used if self.scope.is_variable(name)}
        for combination in product(*options):
            if self.found.full:
                return
            yield others | variables | dict(zip(names, combination, strict=True))

    def _fill(self, text: Scalar, compiled: Compiled | None, values: dict[str, Any]) -> str | None:
        try:
            with budget(self.templates.blobs):
                return compiled.render(values) if compiled else text.value
        except PromptcError as error:
            self.found.error("open-path", text.span, f"This cannot be worked out for every choice: {error}.")
            return None

    def _may_hold(self, condition: Compiled | None, values: dict[str, Any]) -> bool:
        with suppress(PromptcError), budget(self.templates.blobs):
            return not condition or bool(condition.render(values))
        return True

    def icon(self, path: Scalar) -> model.File | None:
        file = self._read(Wanted("image", path), path.value)
        if file and file["size"] > limits.ICON_BYTES:
            message = f"`{file['path']}` is larger than the limit for an icon, {limits.ICON_BYTES // 1024} KiB."
            help = "It is sent with every listing. Save a copy that is 64 pixels wide, which is all that a menu shows."
            self.found.error("too-large", path.span, message, help)
        return file

    def _read(self, wanted: Wanted, typed: str) -> model.File | None:
        span = wanted.path.span
        path = self.reader.resolve(typed, span)
        content = path and self.reader.read(path, span, limits.ATTACHMENT_BYTES)
        if not path or not content:
            return None
        if wanted.kind == "resource":
            stored = self._resource(path, content, wanted)
        else:
            stored = self._media(wanted.kind, path, content, span)
        if not stored:
            return None
        self.templates.blobs.update({part.digest: part.data for part in (stored, stored.text) if part})
        self.scope.settings.note_use(self.reader, Aspect.NAME)
        uri = f"promptc://{quote(self.scope.settings.info['name'], safe='')}/{quote(path)}"
        if wanted.form and wanted.form != _usual_form(path, content):  # one address never has two contents
            uri += f"?as={wanted.form}"
        file = model.File(
            path=path,
            uri=uri,
            mime_type=stored.mime_type,
            digest=stored.digest,
            size=len(stored.data),
            is_text=stored.is_text,
        )
        return file | {"text": stored.text.digest} if stored.text else file

    def _media(self, kind: Kind, path: str, content: Content, span: Span) -> _Stored | None:
        mime_type = media.sniff(content.data)
        if kind == "audio" and mime_type in ("video/webm", "video/mp4"):  # recorders put sound alone in these too
            mime_type = mime_type.replace("video", "audio")
        if mime_type.startswith(kind):
            return _Stored(mime_type, False, content.data, content.digest)
        what, formats = _MEDIA[kind]
        help = f"Save it as {formats}. A document goes under `messages`, as in `- resource: policy.pdf`."
        self.found.error("wrong-media", span, f"`{path}` is not {what}, going by its content.", help)
        return None

    def _resource(self, path: str, content: Content, wanted: Wanted) -> _Stored | None:
        form, span = wanted.form, wanted.path.span
        if (form or _usual_form(path, content)) == "text":
            return self._as_text(path, content, wanted)
        extension = media.extension(path)
        mime_type = media.TEXT_TYPES.get(extension) or media.OFFICE_TYPES.get(extension) or media.sniff(content.data)
        stored = _Stored(mime_type, False, content.data, content.digest)
        if form:
            return stored
        if extension in media.OFFICE_TYPES:
            message = f"`{path}` is an office document, which models can rarely read."
            self.found.warning("office-file", span, message, f"{_office_advice(path)} {_AS_FILE}", kind=_kind_of(path))
        if not documents.is_pdf(path, content.data):
            return stored
        return self._with_text(stored, path, content, span)

    def _with_text(self, pdf: _Stored, path: str, content: Content, span: Span) -> _Stored | None:
        """A PDF, with its text for wherever only text can go."""
        text = documents.extract(path, content)
        if isinstance(text, documents.NoTextError):
            message = f"`{path}` {text.problem}, so it is left out wherever only text can go."
            self.found.warning("bad-document", span, message, f"{text.help} {_AS_FILE}", kind="not-text")
            return pdf
        if isinstance(text, documents.DocumentError):
            self.found.error("bad-document", span, f"`{path}` {text.problem}.", text.help)
            return None
        if message := documents.unseen_text(path, text):
            help = f"To send only what is seen, write `resource: {{file: ..., as: text}}`. {_AS_FILE}"
            self.found.warning("bad-document", span, message, help)
        return pdf._replace(text=_stored_text(content, text.text, text.mime_type))

    def _as_text(self, path: str, content: Content, wanted: Wanted) -> _Stored | None:
        span = wanted.path.span
        if documents.is_word(path) or (documents.is_pdf(path, content.data) and not _is_plain(path, content)):
            read = documents.read_text(self.reader, path, span, content, wanted.leave_out)
            return read and _stored_text(content, read.text, read.mime_type)
        if not _is_plain(path, content):
            help = _office_advice(path) if media.extension(path) in media.OFFICE_TYPES else "Remove `as: text`."
            self.found.error(
                "bad-document", span, f"`{path}` is not text, Word (`.docx`) or PDF.", help, kind=_kind_of(path)
            )
            return None
        known: _Stored | None = content.memo.get("as text")
        if known:
            return known
        source = self.reader.text(path, content.data)
        return source and _stored_text(content, source.text, media.TEXT_TYPES.get(media.extension(path), "text/plain"))


def _stored_text(content: Content, text: str, mime_type: str) -> _Stored:
    """A file's text, stored once for all the prompts that attach it."""
    if "as text" not in content.memo:
        data = text.encode()
        kept = (content.data, content.digest) if data == content.data else (data, model.digest(data))
        content.memo["as text"] = _Stored(mime_type, True, *kept)
    stored: _Stored = content.memo["as text"]
    return stored


def _kind_of(path: str) -> str:
    """How the studio is to word a mistake about a file that is not text."""
    return "spreadsheet" if media.extension(path) in (".xlsx", ".xls", ".ods") else "not-text"


def _usual_form(path: str, content: Content) -> str:
    return "text" if documents.is_word(path) or _is_plain(path, content) else "file"


def _is_plain(path: str, content: Content) -> bool:
    if "is plain" not in content.memo:
        content.memo["is plain"] = media.is_plain_text(path, content.data)
    return content.memo["is plain"]  # type: ignore[no-any-return]


def _office_advice(path: str) -> str:
    if media.extension(path) in (".xlsx", ".xls", ".ods"):
        return "Name it under `tables`, saved as `.xlsx` or CSV, and print that table in the text."
    return "Save a copy as Word (`.docx`), PDF or plain text, and attach that."
