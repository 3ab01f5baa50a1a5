"""From a prompt file's definition to the compiled prompt, checking each part on the way."""

import re
from typing import Any

from promptc_runtime import model
from promptc_runtime.tables import Table
from promptc_runtime.values import parse_boolean
from promptc_runtime.words import quoted

from ..format.definitions import PromptFile
from ..format.validation import Validated
from ..source.nodes import Node
from ..source.reader import Reader
from .analysis.argument_fixes import for_unused
from .analysis.prose.unfilled import warn_of_tags
from .analysis.scope import Aspect, Scope, Settings
from .analysis.templates import Templates
from .attachments import Attachments
from .declarations import declare
from .locales import check_shared_variable, in_locale
from .messages import Lowered, Messages
from .table_values import ask_about_columns, store_table

_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_META_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?", re.ASCII)
_RESERVED_META_KEY = re.compile(
    r"(?i:[^./]+\.(?:mcp|modelcontextprotocol)(?:\.[^/]+)?)/.*|progressToken|traceparent|tracestate|baggage"
)


class Lowering:
    def __init__(self, reader: Reader, settings: Settings, validated: Validated[PromptFile]) -> None:
        self.found, self.validated = reader.found, validated
        self.definition, self.root = validated.value, validated.root
        self.scope = Scope(reader, settings)
        self.bad_names = declare(self.scope, validated)
        self.templates = Templates(self.scope, self.root.source)
        self.attachments = Attachments(self.templates)

    def prompt(self, name: str, aliases: list[str]) -> model.Prompt | None:
        """None if anything has a mistake."""
        messages = Messages(self.attachments, self.validated, self.bad_names).lower()
        entry = self._entry(name, aliases)
        ask_about_columns(self.scope, self.root)
        self._check_meta()
        self._check_shared_variables()
        self._check_unused()
        if self.found.failed:
            return None
        entry["body"] = self.templates.store(model.encode(self._body(messages)))
        return model.Prompt(entry, self.templates.blobs)

    def _body(self, messages: list[Lowered]) -> model.Json:
        body: model.Json = {"messages": messages, "variables": {}}
        for name in sorted(self.scope.used):
            if isinstance(value := self.scope.variable(name), Table):
                body.setdefault("tables", {})[name] = store_table(self.templates, self.scope, value)
            elif value is not None:
                body["variables"][name] = self.templates.store(model.encode(value))
        return body

    def _entry(self, name: str, aliases: list[str]) -> model.Entry:
        definition, root = self.definition, self.root
        for key in ("title", "description", "deprecated"):
            warn_of_tags(self.found, root.child(key), f"`{key}`")
        if not definition.description.strip() and not self.validated.lost:
            message = "This prompt has no description, so people see only its name."
            span = root.key_at("description").span if "description" in root.pairs else self._first_key().span
            help = "Add a line such as `description: Sum up a meeting.`"
            self.found.warning("missing-description", span, message, help)
        description = " ".join(filter(None, (_notice(definition.deprecated), definition.description)))
        optional: dict[str, Any] = {
            "title": definition.title,
            "aliases": aliases,
            "tags": definition.tags,
            "icon": definition.icon is not None and self.attachments.icon(root.scalar("icon")),
            "meta": definition.meta,
            "files": self.attachments.files,
            "deprecated": _notice(definition.deprecated),
            "locale": self.scope.locale,
            "output": definition.output and self._output(),
        }
        arguments = [in_locale(argument, self.scope.locale) for argument in self.scope.arguments()]
        entry = model.Entry(name=name, description=description, arguments=arguments, body="")
        return entry | {key: value for key, value in optional.items() if value}  # type: ignore[return-value]

    def _output(self) -> str | None:
        from .output import read_output  # jsonschema is slow to import

        schema = read_output(self.scope.reader, self.root.scalar("output"))
        return self.templates.store(schema) if schema else None

    def _check_shared_variables(self) -> None:
        scope, own, shared = self.scope, self.scope.locale, self.scope.settings.locale
        if not self.definition.locale:
            return
        scope.settings.note_use(scope.reader, Aspect.LOCALE)
        if not own or not shared or own == shared:
            return
        for name in sorted(scope.used - scope.variables.keys()):
            if not isinstance(value := scope.variable(name), Table):
                check_shared_variable(self.found, self.root.at("locale").span, name, value, shared, own)

    def _check_meta(self) -> None:
        for key in self.definition.meta:
            if _RESERVED_META_KEY.fullmatch(key):
                message, help = f"MCP keeps the key {quoted(key)} for itself.", "Choose another."
            elif not _META_KEY.fullmatch(key):
                message = f"MCP does not allow the key {quoted(key)}, so a client may refuse it."
                help = "Use the letters A to Z and digits, with `-`, `_` or `.` between them."
            else:
                continue
            self.found.warning("meta-key", self.root.key_at("meta", key).span, message, help)

    def _first_key(self) -> Node:
        return next((key for key, _ in self.root.pairs.values()), self.root)

    def _check_unused(self) -> None:
        meant = self.templates.finish()
        if self.found.failed:  # a mistake may hide a use
            return
        for name in self.scope.own:
            if name not in self.scope.used and name not in meant:
                message = f"People are asked for `{name}`, but the prompt never uses it."
                help = f"Put `{{{{ {name} }}}}` where its value should go, or remove the argument."
                span, fixes = self.root.key_at("arguments", name).span, for_unused(self.found, self.root, name)
                self.found.warning("unused-argument", span, message, help, fixes, arguments=(name,))


def _notice(deprecated: str) -> str:
    notice = deprecated.strip()
    if not notice or parse_boolean(notice) is not None:
        return "Deprecated." if parse_boolean(notice) else ""
    return f"Deprecated: {notice}." if notice[-1].isalnum() else f"Deprecated: {notice}"
