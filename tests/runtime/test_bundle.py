import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import jsonschema
import pytest

import promptc_runtime
from promptc_runtime.model import digest
from support import EXAMPLE, PNG, ROOT, promptc, write
from support.inline import inline


@pytest.fixture
def bundle(tmp_path):
    assert inline("build", EXAMPLE, "--strict", cwd=tmp_path).returncode == 0
    return tmp_path / "dist/example.promptc"


def test_the_same_catalog_gives_the_same_bytes_anywhere(bundle, tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "else where/é", copy_function=shutil.copyfile)
    for path in (*copy.rglob("*.yaml"), *copy.rglob("*.md")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    elsewhere = {
        "TZ": "Asia/Tokyo",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONHASHSEED": "7",
    }
    promptc("build", copy, "-o", tmp_path / "again.promptc", env=elsewhere)
    assert (tmp_path / "again.promptc").read_bytes() == bundle.read_bytes()


def test_a_bundle_is_sorted_data_that_fits_its_schema(bundle):
    schema = json.loads((ROOT / "schemas/manifest.schema.json").read_text(encoding="utf-8"))
    with zipfile.ZipFile(bundle) as archive:
        names = archive.namelist()
        assert names == sorted(names)
        assert {(m.compress_type, m.date_time, m.create_system) for m in archive.infolist()} == {
            (zipfile.ZIP_STORED, (1980, 1, 1, 0, 0, 0), 3)
        }
        assert [f"files/{digest(archive.read(name))}" for name in names[1:-1]] == names[1:-1]
        jsonschema.validate(json.loads(archive.read("manifest.json")), schema)
        for line in archive.read("bodies.jsonl").splitlines():
            jsonschema.validate(json.loads(line), {"$ref": "#/$defs/Body", "$defs": schema["$defs"]})
    assert b"release_notes" not in bundle.read_bytes()


def test_equal_files_are_stored_once(tmp_path):
    files = {"a.yaml": "messages: [image: a.png]", "b.yaml": "messages: [image: b.png]", "a.png": PNG, "b.png": PNG}
    inline("build", write(tmp_path / "c", files), cwd=tmp_path)
    assert (tmp_path / "dist/c.promptc").read_bytes().count(PNG) == 1


def test_a_bundle_of_format_1_still_opens_whole():
    catalog = promptc_runtime.load(ROOT / "tests/bundles/format-1.promptc")
    expected = json.loads((ROOT / "tests/bundles/format-1.json").read_text(encoding="utf-8"))
    assert catalog.listing == expected["prompts"]
    assert catalog.get("all", {"region": "eu", "n": "2"}) == expected["result"]


def test_a_bundle_of_format_2_opens_whole():
    path = ROOT / "tests/bundles/format-2.promptc"
    catalog, given = promptc_runtime.load(path), {"plan": "pro", "level": "Down", "bought": "1 Jan 2027"}
    assert json.loads(path.with_suffix(".json").read_text(encoding="utf-8")) == {
        "prompts": catalog.listing,
        "request": catalog.messages("all", given, today="2027-01-31"),
        "text": catalog.text("all", given, today="2027-01-31"),
    }
    assert (catalog.release, catalog.digest) == ("sample", hashlib.sha256(path.read_bytes()).hexdigest())


def test_a_bundle_of_format_3_opens_whole():
    path = ROOT / "tests/bundles/format-3.promptc"
    catalog, given = promptc_runtime.load(path), {"plan": "pro", "seats": "1.200", "due": "03.04.2027", "by": "Ana"}
    assert json.loads(path.with_suffix(".json").read_text(encoding="utf-8")) == {
        "prompts": catalog.listing,
        "request": catalog.messages("all", given),
        "text": catalog.text("all", given),
    }
    assert catalog.find("all").entry["arguments"][-1]["default_from"] == "user.name"


def test_a_compressed_bundle_is_refused_unread(bundle, tmp_path):
    with zipfile.ZipFile(bundle) as good, zipfile.ZipFile(tmp_path / "b", "w", zipfile.ZIP_DEFLATED) as packed:
        for name in good.namelist():
            packed.writestr(name, good.read(name))
    with pytest.raises(promptc_runtime.BundleError, match="its parts are compressed"):
        promptc_runtime.load(tmp_path / "b")


def test_the_runtime_needs_no_compiler_and_no_yaml(bundle):
    program = f"""
import sys, promptc_runtime
print(promptc_runtime.load({str(bundle)!r}).render("apology", {{"problem": "delay"}}).messages[0].content.text)
print("promptc" in sys.modules, "yaml" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == "Write a two-sentence apology from Acme for this: delay\nFalse False\n"


def test_a_failed_build_leaves_the_previous_bundle(bundle, tmp_path):
    before = bundle.read_bytes()
    assert inline("build", write(tmp_path / "c", {"a.yaml": "template: a: b"}), "-o", bundle).returncode == 1
    assert inline("build", write(tmp_path / "c", {"a.yaml": "template: a"}), "-o", bundle, "--strict").returncode == 1
    assert (bundle.read_bytes(), os.listdir(bundle.parent)) == (before, [bundle.name])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_build_that_is_killed_while_it_writes_leaves_the_previous_bundle(bundle):
    before = bundle.read_bytes()
    program = """
import resource, signal
from promptc.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
main()
"""
    command = [sys.executable, "-B", "-c", program, "build", EXAMPLE, "-o", bundle]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGXFSZ
    assert bundle.read_bytes() == before


def test_no_damage_gives_a_traceback_or_other_text(bundle):
    whole = bundle.read_bytes()
    good = promptc_runtime.load(bundle)
    for position in range(0, len(whole), 97):
        for damaged in (whole[:position], whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :]):
            bundle.write_bytes(damaged)
            try:
                loaded = promptc_runtime.load(bundle)
            except promptc_runtime.BundleError as error:
                assert "is damaged, or is not a promptc bundle" in str(error)
            else:
                assert (loaded.compiled, dict(loaded.compiled[0].blobs)) == (
                    good.compiled,
                    dict(good.compiled[0].blobs),
                )


@pytest.mark.parametrize("command", ["list", "serve"])
def test_a_newer_format_says_to_upgrade(tmp_path, command):
    with zipfile.ZipFile(tmp_path / "new.promptc", "w") as archive:
        archive.writestr("manifest.json", '{"format": 99}')
    result = inline(command, tmp_path / "new.promptc", input="")
    assert (result.returncode, result.stdout) == (1, "")
    assert "was built by a newer promptc: its format is 99" in result.stderr


def test_a_large_bundle_is_served_whole_after_its_file_is_overwritten(tmp_path):
    text = "0123456789é\n" * 500_000
    files = {"a.yaml": "messages: [resource: a.md, user: Hi]", "a.md": text}
    inline("build", write(tmp_path / "c", files), cwd=tmp_path)
    catalog = promptc_runtime.load(tmp_path / "dist/c.promptc")
    (tmp_path / "dist/c.promptc").write_bytes(b"gone")
    attached, greeting = catalog.render("a").messages
    assert (attached.content.resource.text == text, greeting.content.text) == (True, "Hi")
