"""Making a fix's edits, in text and in a file's bytes."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .model import Diagnostic, Edit, Related, Source, Span


def apply(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    position = 0
    for start, end, replacement in sorted(edits):
        parts += text[position:start], replacement
        position = end
    return "".join(parts) + text[position:]


def compatible(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Those of one file whose fixes are sure and do not touch each other. The rest wait for the next round."""
    chosen = []
    taken: list[Edit] = []
    for diagnostic in diagnostics:
        fix = diagnostic.fix
        if fix and fix.sure and not _any_touch(fix.edits, taken):
            chosen.append(diagnostic)
            taken += fix.edits
    return chosen


def in_original(diagnostic: Diagnostic, edited: Source, original: Source, edits: Sequence[Edit]) -> Diagnostic:
    """A diagnostic of the edited text, with its places and fixes as they lie in the original."""

    def back(span: Span) -> Span:
        return _before_edits(span, original, edits) if span.source is edited else span

    related = tuple(Related(back(span), label) for span, label in diagnostic.related)
    kept = []
    for fix in diagnostic.fixes:
        if (fix.source or diagnostic.span.source) is not edited:
            kept.append(fix)
            continue
        moved = tuple(Edit(*back(edited.span(start, end))[1:], text) for start, end, text in fix.edits)
        if not _any_touch(moved, edits):
            kept.append(fix._replace(edits=moved, source=fix.source and original))
    help = diagnostic.help or (f"{diagnostic.fix.title}." if diagnostic.fix and not kept else "")
    return replace(diagnostic, span=back(diagnostic.span), help=help, fixes=tuple(kept), related=related)


def _before_edits(span: Span, original: Source, edits: Iterable[Edit]) -> Span:
    shift = 0
    for start, end, text in sorted(edits):
        if span.start + shift < start:
            break
        if span.start + shift < start + len(text):  # inside rewritten text, so look for the same characters
            at = original.text.find(span.text, max(start, span.start + shift - 2), end)
            at = at if at >= 0 else original.text.find(span.text, start, end)
            return original.span(at, at + len(span.text)) if at >= 0 else original.span(start, end)
        shift += end - start - len(text)
    return original.span(span.start + shift, span.end + shift)


def _any_touch(these: Sequence[Edit], those: Sequence[Edit]) -> bool:
    return any(a.start <= b.end and b.start <= a.end for a in these for b in those)


def apply_to_file(content: bytes, edits: Iterable[Edit]) -> bytes:
    """Edits count in normalised text. The file keeps its byte-order mark, and each line its own ending."""
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    text = content.decode("utf-8-sig")
    pairs = [match.start() - n for n, match in enumerate(re.finditer("\r\n", text))]
    line_end = re.compile(r"\r\n?|\n")
    moved = []
    for start, end, replacement in edits:
        start, end = start + bisect_left(pairs, start), end + bisect_left(pairs, end)
        ending = line_end.search(text, start) or line_end.search(text)
        moved.append(Edit(start, end, replacement.replace("\n", ending[0] if ending else "\n")))
    return mark + apply(text, moved).encode()
