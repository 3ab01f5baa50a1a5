"""A rename or a move leaves every prompt saying what it said, or is refused."""

import shutil

import pytest

from promptc.editing import prompts
from promptc.editing.blanks import BlankRenaming
from promptc.editing.choices import ChoiceRenaming
from promptc.editing.moving import move_file
from promptc.editing.renaming import rename_in_text, rename_shared
from promptc.workspace import Workspace
from promptc_runtime import PromptcError
from support import EXAMPLE, write
from support.faults import visible


def opened(folder, files=None):
    workspace = Workspace(write(folder, files or {}))
    workspace.refresh()
    assert not workspace.errors()
    return workspace


def renamed(folder, text, rename, files=None):
    return rename_in_text(opened(folder, {"p.yaml": text, **(files or {})}), "p.yaml", text, rename)


def test_every_example_prompt_can_be_moved(tmp_path):
    workspace = opened(shutil.copytree(EXAMPLE, tmp_path / "catalog"))
    attached = workspace.catalog.files.keys()
    for path, unit in workspace.units.items():
        prompts.rename(workspace, path, f"moved/{unit.name}", keep_alias=True)
        workspace.refresh()
    assert {path.partition("/")[0] for path in workspace.units} == {"moved"}
    assert (workspace.errors(), workspace.catalog.files.keys()) == ([], attached)


def test_a_prompt_does_not_pick_up_a_namesake_of_its_file_in_the_new_folder(tmp_path):
    files = {"p.yaml": "description: d\nmessages:\n  - resource: a.md\n", "a.md": "Top", "team/a.md": "Team"}
    prompts.rename(opened(tmp_path, files), "p.yaml", "team/p", keep_alias=False)
    assert "Top" in opened(tmp_path).catalog.text("p")


def test_a_prompt_whose_mistake_hides_its_files_is_not_moved_away_from_them(tmp_path):
    workspace = Workspace(
        write(tmp_path, {"t/p.yaml": "description: d\nmessages:\n - resource: a.md\n  x", "t/a.md": ""})
    )
    workspace.refresh()
    with pytest.raises(PromptcError, match="Mend its mistakes first"):
        prompts.rename(workspace, "t/p.yaml", "p", keep_alias=False)


def test_a_move_that_would_break_a_bystander_is_refused_and_names_it(tmp_path):
    files = {"t/p.yaml": "title: Guide\ndescription: d\nmessages:\n  - resource: a.md\n", "t/a.md": "A", "b.md": "B"}
    workspace = opened(tmp_path, files)
    with pytest.raises(PromptcError, match=r"Nothing was changed, because “Guide” \(`t/p\.yaml`\) would stop working"):
        move_file(workspace, "b.md", "a.md")
    assert visible(tmp_path).keys() == files.keys()


def test_a_renamed_blank_takes_its_uses_along_and_nothing_else(tmp_path):
    text = (
        "description: d\narguments:\n  @: Who.  # who\nvariables: {x: {who: y}}\nmessages:\n  - when: @ != 'who'\n"
        "    user: |\n      who {{ @ | upper }} {{ x.who }}\n"
        "      {% for who in [@] %}{{ who }}{% endfor %}\nexamples:\n  - arguments: {@: me}\n"
    )
    after = renamed(tmp_path, text.replace("@", "who"), BlankRenaming("arguments", "who", "person"))
    assert after == text.replace("@", "person")


@pytest.mark.parametrize(
    "wording",
    [
        "template: '{% for drink in [\"tea\"] %}{{ drink }} for {{ who }}{% endfor %}'",
        "template: '{% set drink = \"tea\" %}{{ drink }} for {{ who }}'",
        "messages:\n  - for: drink in ['tea']\n    messages:\n      - user: '{{ drink }} for {{ who }}'",
        "template: '{{ who }} {% include \"_uses.md\" %}'",
    ],
)
def test_a_blank_is_not_renamed_where_the_wording_would_change_its_meaning(tmp_path, wording):
    text = f"description: d\narguments: {{who: Who.}}\n{wording}\n"
    with pytest.raises(PromptcError, match=r"for a loop or a `set`|`p\.yaml` would stop working"):
        renamed(tmp_path, text, BlankRenaming("arguments", "who", "drink"), {"_uses.md": "{{ who }}"})


SHARED = {
    "promptc.yaml": "variables: {company: Acme}\narguments:\n  tone: {choices: [warm, cool]}\n",
    "_voice.md": "At {{ company }}{% if tone == 'warm' %}, with love{% endif %}.",
    "a.yaml": "description: d\ntemplate: \"{% for n in [1] %}{% include '_voice.md' %}{% endfor %}\"\n",
    "b.yaml": "description: d\nvariables: {company: Own}\ntemplate: '{{ company }}'\n",
}


def test_what_is_renamed_in_the_settings_is_followed_into_prompts_and_shared_text(tmp_path):
    rename_shared(opened(tmp_path, SHARED), BlankRenaming("variables", "company", "firm"))
    rename_shared(opened(tmp_path), ChoiceRenaming("tone", "warm", "kind"))
    assert opened(tmp_path).catalog.text("a", {"tone": "kind"}) == "At Acme, with love."
    assert (tmp_path / "b.yaml").read_text() == SHARED["b.yaml"]


def test_a_fixed_value_is_not_renamed_to_the_variable_of_a_loop_around_shared_text(tmp_path):
    workspace = opened(tmp_path, SHARED)
    before = visible(tmp_path)
    with pytest.raises(PromptcError, match=r"because of `a\.yaml`"):
        rename_shared(workspace, BlankRenaming("variables", "company", "n"))
    assert visible(tmp_path) == before


def test_a_rename_is_checked_with_the_examples_of_a_prompt_that_comes_from_the_cache(tmp_path):
    text = "description: d\narguments: {word: A word.}\nexamples: [{arguments: {word: w, tone: warm}}]\n"
    text += "template: 'Hi{% if tone | first == word %}, dear{% endif %}'\n"
    Workspace(write(tmp_path, SHARED | {"c.yaml": text}), cached="clean").refresh()
    workspace = Workspace(tmp_path, cached="clean")
    workspace.refresh()
    with pytest.raises(PromptcError, match=r"`c\.yaml` would say something else"):
        rename_shared(workspace, ChoiceRenaming("tone", "warm", "kind"))


def test_a_choice_in_the_settings_is_not_renamed_if_a_prompt_would_then_say_something_else(tmp_path):
    detour = "description: d\ntemplate: |\n  Hi{% if tone | first == 'w' %}, dear{% endif %}\n"
    workspace = opened(tmp_path, SHARED | {"c.yaml": detour})
    before = visible(tmp_path)
    with pytest.raises(PromptcError, match=r"`c\.yaml` would say something else"):
        rename_shared(workspace, ChoiceRenaming("tone", "warm", "kind"))
    assert visible(tmp_path) == before


CHOICES = """\
description: d
arguments:
  tone: {choices: [@, cool], default: @}
  extras: {type: list, choices: [warm, dry], default: [warm]}
messages:
  - user: |
      Be {{ tone }}, as on a warm day.{% if tone in ["@"] %} Smile.{% endif %}{% if "warm" in extras %}!{% endif %}
  - when: tone != '@'
    user: Nod.
examples:
  - arguments: {tone: @}
    contains: [Be @, warm day]
"""


def test_a_renamed_choice_takes_its_conditions_its_default_and_its_examples_along(tmp_path):
    after = renamed(tmp_path, CHOICES.replace("@", "warm"), ChoiceRenaming("tone", "warm", "very kind"))
    assert after == CHOICES.replace("@", "very kind")


def test_a_choice_that_picks_a_file_is_not_renamed(tmp_path):
    text = "description: d\narguments:\n  region: {choices: [eu, us]}\nmessages:\n  - resource: '{{ region }}.md'\n"
    with pytest.raises(PromptcError, match=r"would use another file.*add the new one"):
        renamed(tmp_path, text, ChoiceRenaming("region", "eu", "asia"), {"eu.md": "E", "us.md": "U", "asia.md": "A"})


def test_a_choice_is_not_renamed_if_a_condition_reaches_it_by_a_detour(tmp_path):
    text = "description: d\narguments:\n  tone: {choices: [warm, cool]}\ntemplate: |\n"
    text += "  Hi{% if tone | length == 4 and tone | first == 'w' %}, dear{% endif %}\n"
    with pytest.raises(PromptcError, match="would say something else"):
        renamed(tmp_path, text, ChoiceRenaming("tone", "warm", "kind"))
