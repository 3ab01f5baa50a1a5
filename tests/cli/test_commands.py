import json
import os
import shlex
import subprocess
import sys

import jsonschema
import pytest
import yaml

import promptc as compiler
from promptc.format.schema import KINDS, generate
from promptc_runtime import PromptcError
from support import EXAMPLE, PROMPTC, ROOT, diagnostics, promptc, write
from support.inline import inline

BROKEN = {"a,b/x%.yaml": "name: x\ndescription: 説明\narguments: {customer: C}\ntemplate: 日本語 {{ custmer }}\n"}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links or a pseudo-terminal")


def test_list_and_render_show_what_a_client_gets(tmp_path):
    assert "reply message region [urgent] [tone]\n    Draft a support reply" in inline("list", cwd=ROOT).stdout
    assert json.loads(inline("list", EXAMPLE, "--json").stdout) == {"prompts": compiler.load(EXAMPLE).listing}
    write(tmp_path, {"problem.txt": "\ufeffa = b\x1b[1m"})
    expected = "Write a two-sentence apology from Acme for this: a = b\x1b[1m"
    assert promptc("render", EXAMPLE, "apology", "problem=a = b\x1b[1m").stdout == expected + "\n"
    assert promptc("render", EXAMPLE, "apology", "--file", "problem=-", input="a = b\x1b[1m").stdout == expected + "\n"
    result = inline("render", EXAMPLE, "apology", "--file", f"problem={tmp_path / 'problem.txt'}", "--json")
    assert json.loads(result.stdout)["messages"] == [{"role": "user", "content": {"type": "text", "text": expected}}]


def test_render_previews_a_draft_and_is_not_held_up_by_another_file(tmp_path):
    write(tmp_path, {"caf\u00e9.yaml": "draft: yes\naliases: [was]\ntemplate: Soon", **BROKEN})
    for name in ("caf\u00e9", "cafe\u0301", "was"):
        draft = inline("render", tmp_path, name)
        assert (draft.returncode, draft.stdout, "is a draft" in draft.stderr) == (0, "Soon\n", True)
    broken = inline("render", tmp_path, "x")
    assert (broken.returncode, broken.stdout) == (1, "")
    assert "error[unknown-variable]" in broken.stderr


def test_render_gives_what_clients_get_where_two_files_have_one_name(tmp_path):
    write(tmp_path, {"a/p.yaml": "draft: yes\ntemplate: Next", "b/p.yaml": "template: Now"})
    assert inline("render", tmp_path, "p").stdout == "Now\n"
    result = inline("render", write(tmp_path, {"c/p.yaml": "template: Rival"}), "p")
    assert (result.returncode, result.stdout) == (1, "")


@pytest.mark.parametrize("name", ["new.yaml", "a/NEW.YML", "promptc.yaml", "new.yaml.txt", "../other/new.yaml"])
def test_a_bundle_is_not_written_under_a_prompts_name(tmp_path, name):
    write(tmp_path, {"catalog/p.yaml": "template: Hi"})
    result = inline("build", "-o", f"catalog/{name}", cwd=tmp_path)
    assert (result.returncode, (tmp_path / "catalog" / name).exists()) == (2, False)
    assert "would be taken for a prompt" in result.stderr


@pytest.mark.parametrize(
    ("words", "status", "sentence"),
    [
        (["check"], 2, "There is no folder called catalog"),
        (["check", EXAMPLE, "--format", "xml"], 2, "--format"),
        (["render", EXAMPLE, "apology", "problem"], 2, "Write each as name=value"),
        (["render", EXAMPLE, "apology", "problem=a", "problem=b"], 2, "given twice"),
        (["render", EXAMPLE, "apology"], 1, "required argument `problem`"),
        (["render", EXAMPLE, "apology", "--file", "problem=none.txt"], 1, "none.txt"),
        (["render", EXAMPLE / "support/reply.yaml", "message=Hi"], 2, "Give the catalog's folder"),
        (["list", EXAMPLE / "promptc.yaml"], 1, "is not a promptc bundle"),
        (["build", EXAMPLE, "-o", EXAMPLE / "promptc.yaml/x"], 1, "promptc.yaml"),
    ],
)
def test_a_wrong_call_gets_a_sentence_and_the_right_status(tmp_path, words, status, sentence):
    result = inline(*words, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (status, "")
    assert sentence in result.stderr
    assert "Traceback" not in result.stderr


def test_the_three_formats_agree(tmp_path):
    write(tmp_path / "catalog", BROKEN)
    [found] = json.loads(inline("check", "--format", "json", cwd=tmp_path).stdout)["diagnostics"]
    advice = found.pop("help")
    assert advice.startswith("Did you mean `customer`?\nWrite `customer`:\ntemplate: 日本語 {{ customer }}")
    assert found == {
        "code": "unknown-variable",
        "severity": "error",
        "message": "There is no argument or variable called `custmer`.",
        "file": "catalog/a,b/x%.yaml",
        "line": 4,
        "column": 18,
        "end_line": 4,
        "end_column": 25,
    }
    escaped = advice.replace("%", "%25").replace("\n", "%0A")
    assert inline("build", "--format", "github", cwd=tmp_path).stdout == (
        "::error file=catalog/a%2Cb/x%25.yaml,line=4,endLine=4,col=18,endColumn=25,title=unknown-variable::"
        f"There is no argument or variable called `custmer`.%0A{escaped}\n"
    )
    carets = "   4 | template: 日本語 {{ custmer }}\n     |                     ^^^^^^^\n"
    assert carets in inline("check", cwd=tmp_path).stdout


@posix_only
@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals_that_want_it(tmp_path, no_color, is_coloured):
    ours, theirs = os.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*PROMPTC, "check", write(tmp_path, BROKEN)], stdout=theirs, env=environment)
    assert (b"\x1b[" in os.read(ours, 10_000)) == is_coloured
    os.close(ours)
    os.close(theirs)


def test_fix_says_what_it_did_and_keeps_the_files_mode(tmp_path):
    path = write(tmp_path, {"a.yaml": "Description: When: now\ntemplate: Hi\n"}) / "a.yaml"
    path.chmod(0o640)
    mode = path.stat().st_mode
    result = inline("check", ".", "--fix", cwd=tmp_path)
    assert result.stdout == (
        "Fixed a.yaml:1 [unknown-key]: Write `description`.\n"
        "Fixed a.yaml:1 [needs-quotes]: Put quotes round the text.\n"
    )
    assert (result.returncode, path.read_text()) == (0, 'description: "When: now"\ntemplate: Hi\n')
    assert (path.stat().st_mode, os.listdir(tmp_path)) == (mode, ["a.yaml"])


def test_the_command_in_a_hint_can_be_pasted(tmp_path):
    write(tmp_path, {"my prompts/a.yaml": "Description: D.\ntemplate: Hi\n"})
    _, *words = shlex.split(inline("check", "my prompts", cwd=tmp_path).stderr.split("`")[1])
    assert inline(*words, cwd=tmp_path).stdout.startswith("Fixed my prompts/a.yaml")


def test_an_ascii_locale_changes_nothing(tmp_path):
    write(
        tmp_path, {"報告/é.yaml": "arguments: {名前: N}\ntemplate: ü {{ 名前 }} {% include 'ö.md' %}", "報告/ö.md": "ß"}
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert promptc("render", tmp_path, "é", "名前=値", env=locale).stdout == "ü 値 ß\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252", "shift_jis"])
def test_other_encodings_are_named_as_the_cause(tmp_path, encoding):
    text = "template: 日本" if encoding == "shift_jis" else "template: café"
    write(
        tmp_path,
        {"a.yaml": text.encode(encoding), "b.yaml": "messages: [resource: b.md]", "b.md": text.encode(encoding)},
    )
    errors = [(d["file"], d["code"]) for d in diagnostics(tmp_path) if d["severity"] == "error"]
    assert errors == [("a.yaml", "not-utf8"), ("b.md", "not-utf8")]


@posix_only
def test_links_are_followed_only_inside_the_catalog(tmp_path):
    write(tmp_path, {"outside/secret.md": "secret", "outside/p.yaml": "template: secret"})
    messages = "".join(f"  - resource: {name}\n" for name in ("out.md", "_out/secret.md", "hidden.md", "in.md"))
    folder = write(
        tmp_path / "c", {"a.yaml": f"description: d\nmessages:\n{messages}", ".env": "secret", "real.md": "x"}
    )
    links = {"out.md": "../outside/secret.md", "_out": "../outside", "hidden.md": ".env", "in.md": "real.md"}
    for name, target in (links | {"more": "../outside", "loop": ".", "self.md": "self.md"}).items():
        (folder / name).symlink_to(target)
    assert [(d["file"], d["line"], d["code"]) for d in diagnostics(folder)] == [
        *(("a.yaml", line, "forbidden-path") for line in (3, 4, 5)),
        ("more", 1, "unreadable-file"),
    ]


def test_loading_a_folder_with_errors_raises_them(tmp_path):
    with pytest.raises(PromptcError, match=r"error\[unknown-variable\]"):
        compiler.load(write(tmp_path, BROKEN))


@pytest.mark.parametrize("kind", KINDS)
def test_the_schemas_are_current(kind):
    assert inline("schema", kind).stdout == (ROOT / f"schemas/{kind}.schema.json").read_text(encoding="utf-8")


def test_the_schemas_accept_the_example_catalog_and_refuse_slips():
    for path in EXAMPLE.rglob("*.yaml"):
        kind = "settings" if path.name == "promptc.yaml" else "prompt"
        jsonschema.validate(yaml.safe_load(path.read_bytes()), generate(kind))
    for slip in ({"titel": "x"}, {"draft": "maybe"}, {"tags": "a"}, {"arguments": {"x": {"type": "string"}}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"template": "x", **slip}, generate("prompt"))


@pytest.mark.parametrize("kind", ["prompt", "settings"])
def test_every_key_has_hover_text_and_an_example_that_fits(kind):
    schema = generate(kind)
    keys = [key for group in (schema, *schema["$defs"].values()) for key in group.get("properties", {}).values()]
    assert len(keys) > 10
    for key in keys:
        assert key["description"].endswith(".")
        jsonschema.Draft202012Validator(key | {"$defs": schema["$defs"]}).validate(key["examples"][0])


def test_many_warnings_do_not_hide_an_error(tmp_path):
    tags = "".join(f"  - “{n}”\n" for n in range(150))
    write(tmp_path, {"a.yaml": f"tags:\n{tags}template: Hi {{{{ who }}}}"})
    assert [d["code"] for d in diagnostics(tmp_path) if d["severity"] == "error"] == ["unknown-variable"]


def test_a_mistake_in_the_settings_is_not_blamed_on_a_partial(tmp_path):
    write(
        tmp_path, {"promptc.yaml": "name: [x", "a.yaml": "template: A {% include '_b.md' %}", "_b.md": "{{ company }}"}
    )
    [error] = [d for d in diagnostics(tmp_path) if d["severity"] == "error"]
    assert (error["file"], "a.yaml" in error["help"]) == ("promptc.yaml", False)


@pytest.mark.parametrize(
    ("kind", "content", "mime_type"),
    [
        ("image", b"\xff\xd8\xff\xe0\x00\x10JFIF\x00", "image/jpeg"),
        ("image", b'<?xml version="1.0"?><!DOCTYPE svg PUBLIC "a" "b" [<!ENTITY a "b">]><svg />', "image/svg+xml"),
        ("audio", b"\xff\xe3\x18\xc4" + bytes(99), "audio/mpeg"),
        ("audio", b"\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isommp41" + bytes(99), "audio/mp4"),
    ],
)
def test_the_content_decides_the_type_of_media(tmp_path, kind, content, mime_type):
    write(tmp_path, {"p.yaml": f"messages: [{kind}: file.dat]", "file.dat": content})
    assert compiler.load(tmp_path).render("p").messages[0].content.mime_type == mime_type


def test_a_name_is_found_however_its_accents_are_encoded(tmp_path):
    catalog = compiler.load(write(tmp_path, {"caf\u00e9.yaml": "template: Hi"}))
    assert catalog.render("cafe\u0301").messages[0].content.text == "Hi"


def test_a_mistake_behind_a_slip_in_the_layout_has_its_corrected_line(tmp_path):
    write(tmp_path, {"a.yaml": "description: When: now\nprompt: Hi\n"})
    assert diagnostics(tmp_path)[1]["help"].endswith("\ntemplate: Hi")
