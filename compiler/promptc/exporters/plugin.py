"""A Claude plugin of skills. Its folder is also a marketplace that lists it, so it can be a repository of its own."""

import re
from collections.abc import Iterator
from functools import partial

from promptc_runtime import Catalog
from promptc_runtime.model import Entry, Prompt

from .items import Item, Plan, as_zip, json_file, slug, source_of, with_slugs, yaml_text
from .skills import skill

_PLUGIN, _MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
_LONGEST_DESCRIPTION = 500
"""Claude Code takes a longer one, but the upload to claude.ai and Claude Desktop does not."""


def plugin_plans(catalog: Catalog, *, zipped: bool = False, with_data: bool = False) -> Iterator[Plan]:
    if not zipped:
        yield from _plans(catalog, with_data=with_data)
        return
    items = [plan.make() for plan in _plans(catalog, with_data=with_data)]
    files = {path: content for item in items for path, content in item.files.items() if path != _MARKETPLACE}
    notes = [f"{item.prompt or item.place}: {note}" for item in items if item.files for note in item.notes]
    place = f"{_name(catalog)}.zip"
    yield Item(place, {place: as_zip(files)}, notes=notes).planned()
    yield from (item.planned() for item in items if not item.files)


def _name(catalog: Catalog) -> str:
    """Claude Code refuses a name that could pass for one of Anthropic's own."""
    return slug(re.sub("(?i)claude|anthropic", "", catalog.info["name"]))


def _plans(catalog: Catalog, *, with_data: bool) -> Iterator[Plan]:
    info, name = catalog.info, _name(catalog)
    title = info.get("title") or info["name"]
    description, notes = info.get("instructions", "").strip() or title, []
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[: _LONGEST_DESCRIPTION - 3] + "..."
        notes.append(
            f"The plugin's description is cut to {_LONGEST_DESCRIPTION} characters, the most that Claude takes."
        )
    # Without a `version`, each commit is an update.
    plugin = {"name": name, "description": description, "author": {"name": title}}
    listed = {"name": name, "description": plugin["description"], "source": "./"}
    marketplace = {"name": f"{name}-prompts", "description": title, "owner": {"name": title}, "plugins": [listed]}
    yield Item(_PLUGIN, {_PLUGIN: json_file(plugin)}, notes=notes).planned()
    yield Item(_MARKETPLACE, {_MARKETPLACE: json_file(marketplace)}).planned()
    for prompt, skill_name in with_slugs(catalog.compiled):
        yield Plan(f"skills/{skill_name}", partial(_skill, prompt, skill_name, with_data), source_of(prompt, with_data))


def _skill(prompt: Prompt, name: str, with_data: bool) -> Item:
    return skill(prompt, name, _keys(prompt.entry), {}, with_data=with_data).under("skills")


def _keys(entry: Entry) -> dict[str, str]:
    hint = " ".join(f"<{each['name']}>" if each["required"] else f"[{each['name']}]" for each in entry["arguments"])
    return ({"argument-hint": yaml_text(hint)} if hint else {}) | {"disable-model-invocation": "true"}
