"""Reads the sections of `docs/authors/errors.md`, and makes the catalogs that they show."""

import os
import re

import pytest

from support import ROOT, write

PAGE = (ROOT / "docs/authors/errors.md").read_text(encoding="utf-8")
SECTIONS = {code: text for code, _, text in re.findall(r"(?ms)^### (\S+)\n.*?^(`{3,4})yaml\n(.*?)^\2\n", PAGE)}
"""Each code's example."""

_LABEL = re.compile(r"(?m)^# (In|Wrong|Right)(?:(?:, in)? (\S+\.\w+))?(.*):\n")
_PROMPT_KEY = re.compile(r"(?m)^(?:template|messages|prompt|title)\b")


def write_example(folder, code, side):
    """`side` is Wrong or Right."""
    common, *rest = _LABEL.split(SECTIONS[code])
    texts, remarks = {"reply.yaml": common} if common else {}, ""
    for label, name, remark, text in zip(rest[::4], rest[1::4], rest[2::4], rest[3::4], strict=True):
        if label in ("In", side):
            texts[name or "reply.yaml"] = texts.get(name or "reply.yaml", "") + text
            remarks += remark
    if os.name == "nt" and ("con.yaml" in texts or "link" in remarks):
        pytest.skip("Windows cannot make this file")
    write(folder, {})
    for name, text in texts.items():
        if _PROMPT_KEY.search(text) and "description: Reply" not in text and code != "missing-description":
            text = "description: Reply to a customer.\n" + text
        if "link" in remarks:
            (folder / name).symlink_to(text.strip())
        else:
            content = text.encode("cp1252" if "1252" in remarks else "utf-8")
            write(folder, {name: content * 3_000_000 if "million" in remarks else content})
    return folder
