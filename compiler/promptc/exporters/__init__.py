"""A catalog's prompts as the files that other tools read."""

from .folder import Outcome, update
from .items import Item, slug
from .plugin import plugin_plans
from .promptfoo import Examples, promptfoo_items
from .skills import has_skill, skill_plans, skill_zip

__all__ = [
    "Examples",
    "Item",
    "Outcome",
    "has_skill",
    "plugin_plans",
    "promptfoo_items",
    "skill_plans",
    "skill_zip",
    "slug",
    "update",
]
