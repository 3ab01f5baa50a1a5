"""Only `editing/` changes a catalog."""

import ast
from pathlib import Path

import promptc

PACKAGE = Path(promptc.__file__).parent
WRITING = {"write_text", "write_bytes", "unlink", "rmdir", "rmtree", "touch", "copyfile", "copy2", "copytree"}
ELSEWHERE = {
    "source/": "how a file is written",
    "workspace/cache.py": "the cache",
    "workspace/state.py": "nothing new: it takes back a change that was interrupted",
    "connect/": "apps' settings, and the access file",
    "exporters/folder.py": "an export",
    "exporters/record.py": "the list of an export's files",
    "exporters/unchanged.py": "the cache",
    "diff/git.py": "a temporary folder",
    "host/": "a server's own folder",
    "web/studio/importing.py": "a temporary folder",
    "cli/build.py": "a bundle",
    "cli/try.py": "a report",
}
"""The other code that writes, and what it writes."""


def writes(node):
    if isinstance(node, ast.ImportFrom):
        return bool({"disk", "journal"} & {*(node.module or "").split("."), *(name.name for name in node.names)})
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "open":
        return any(isinstance(mode, ast.Constant) and set(str(mode.value)) & set("wax+") for mode in node.args[:1])
    return isinstance(node, ast.Attribute) and node.attr in WRITING


def test_no_code_writes_a_file_but_editing_and_that_which_writes_outside_catalogs():
    files = {file.relative_to(PACKAGE).as_posix(): file for file in PACKAGE.rglob("*.py")}
    others = [path for path in files if not path.startswith(("editing/", *ELSEWHERE))]
    assert [path for path in others if any(map(writes, ast.walk(ast.parse(files[path].read_bytes()))))] == []
