"""From a prompt's `template` or `messages` to their compiled form, checking each on the way."""

import re
from collections import ChainMap
from collections.abc import Iterator
from functools import partial
from typing import Any

from promptc_runtime import model
from promptc_runtime.words import listed

from ..diagnostics import Fix, Related
from ..format.definitions import Link, Message, PromptFile, Resource
from ..format.names import TAG
from ..format.validation import Validated
from ..source import edits
from ..source.nodes import MESSAGE_KINDS, Map, Node, Scalar
from .analysis.parsing import parse
from .analysis.parsing.tree import Form
from .analysis.shapes import Locals
from .attachments import Attachments, Wanted, check_uri

Lowered = dict[str, Any]


class Messages:
    def __init__(self, attachments: Attachments, validated: Validated[PromptFile], bad_names: list[str]) -> None:
        """`bad_names` were reported where they are declared, so tags that hold them are not checked."""
        self.attachments, self.templates, self.found = attachments, attachments.templates, attachments.found
        self.validated, self.bad_names = validated, bad_names

    def lower(self) -> list[Lowered]:
        definition, root = self.validated.value, self.validated.root
        if definition.template is not None and definition.messages:
            help = "Move the template's text into `messages`, as a `- user:` item."
            move = partial(_with_last_message, len(definition.messages), definition.template)
            fix = edits.fix(root.source, "Make the template the last message", move)
            self._conflict(root, "messages", "template", "A prompt has `template` or `messages`, not both.", help, fix)
        elif not (definition.template or "").strip() and not definition.messages and not self.validated.lost:
            key = next((key for key in ("template", "messages", *root.pairs) if key in root.pairs), "")
            help = "Write `template: |`, and the text indented below it."
            self.found.error("missing-key", root.key_at(key).span, "This prompt has no text.", help)
        messages = self._each(definition.messages, root)
        if definition.template is not None:
            messages.append({"kind": "text", "role": "user", "text": self._template(root.scalar("template"))})
        return messages

    def _each(self, messages: list[Message] | None, parent: Node) -> list[Lowered]:
        return [self._message(message, parent.at("messages", n)) for n, message in enumerate(messages or ())]

    def _conflict(self, node: Node, key: str, other: str, message: str, help: str, fix: Fix | None = None) -> None:
        related = Related(node.key_at(other).span, "conflicts with this")
        self.found.error("conflicting-keys", node.key_at(key).span, message, help, fix, related)

    def _template(self, text: Scalar, form: Form = "text") -> model.Template:
        tags = [text.value] if form == "when" else TAG.findall(text.value) if self.bad_names else []
        if any(name in tag for name in self.bad_names for tag in tags):
            self.templates.is_whole = False
            return model.Template(source=text.value)
        return self.templates.lower(text, form)

    def _message(self, message: Message, node: Node) -> Lowered:
        assert isinstance(node, Map)
        kinds = [key for key in node.pairs if key in MESSAGE_KINDS]
        lowered: Lowered = {}
        if message.for_ and message.when and self._tests_its_item(message.for_, message.when, node):
            return lowered
        with self.templates.guards.block():  # its `when` and `for` guard only this message
            when = None if message.when is None else self._template(node.scalar("when"), "when")
            if "for" in kinds or "messages" in node.pairs:
                lowered = self._repeat(message, node, kinds)
            else:
                self._check_is_one(node, kinds)
                for kind in kinds:
                    lowered = {"role": message.role or "user"} | self._content(message, kind, node, when)
        return lowered | ({"when": when} if when else {})

    def _tests_its_item(self, loop: str, when: str, node: Map) -> bool:
        """Reports a `when` beside `for` that needs the item, which exists only inside."""
        items = parse(node.scalar("for"), "for").defined_names & parse(node.scalar("when"), "when").uses.keys()
        unknown = sorted(item for item in items if not self.templates.scope.peek(item))
        if not unknown:
            return False
        joined = f"{loop.strip()} if {when.strip()}"
        location = next(_locations(self.validated.root, node))

        def join(text: str) -> str:
            return edits.remove(edits.put(text, (*location, "for"), joined), (*location, "when"))

        fix = edits.fix(node.source, f"Write `for: {joined}`", join) if " if " not in loop else None
        message = f"This is tested once, before the loop, where there is no `{unknown[0]}` yet."
        self.found.error("unknown-variable", node.at("when").span, message, "Make it part of `for`.", fix)
        return True

    def _check_is_one(self, node: Map, kinds: list[str]) -> None:
        if not kinds and node not in self.validated.damaged:
            help = f"It needs {listed(MESSAGE_KINDS)}."
            self.found.error("missing-key", node.span, "This message has nothing to send.", help)
        for second in kinds[1:]:
            span = node.key_at(second).span
            dash = span.source.span(span.start - 2, span.start)
            fix = dash.fix("Start a new message with `-`", "- ") if dash.text == "  " else None
            related = Related(node.key_at(kinds[0]).span, "this message starts here")
            text = f"One message cannot hold both `{kinds[0]}` and `{second}`."
            self.found.error("two-messages", span, text, "", fix, related)

    def _repeat(self, message: Message, node: Map, kinds: list[str]) -> Lowered:
        if message.for_ is not None and message.messages and kinds == ["for"] and not message.role:
            names: Locals = ChainMap()
            loop = self.templates.lower(node.scalar("for"), "for", names)
            if not names:  # its mistake was reported, and every use of its item would be too
                return {}
            with self.templates.scope.within(dict(names)):
                return {"kind": "repeat", "loop": loop, "messages": self._each(message.messages, node)}
        if node not in self.validated.damaged:
            self._report_repeat(message, node, [key for key in node.pairs if key not in ("for", "messages", "when")])
        return {}

    def _report_repeat(self, message: Message, node: Map, strays: list[str]) -> None:
        if message.for_ is None:
            help = "Add a line such as `for: row in tickets`, or move these messages out to the list above."
            self.found.error("missing-key", node.key_at("messages").span, "These messages need a `for`.", help)
        elif strays:
            nest = partial(_nested, self.validated.root, node, strays)
            fix = edits.fix(node.source, "Put it under `messages`", nest, sure=True)
            span, text = node.key_at(strays[0]).span, f"`{strays[0]}` cannot stand beside `for`."
            self.found.error("conflicting-keys", span, text, "What `for` repeats goes under `messages`.", fix)
        else:
            help = "Write `messages:` below it, in line with `for`, and the messages to repeat below that."
            self.found.error("missing-key", node.key_at("for").span, "This `for` has nothing to repeat.", help)

    def _content(self, message: Message, kind: str, node: Map, when: model.Template | None) -> Lowered:
        if kind in ("user", "assistant", "system"):
            if message.role not in (None, kind):
                self._conflict(node, "role", kind, f"This is already a message from the {kind}.", "Remove `role`.")
            return {"kind": "text", "role": kind, "text": self._template(node.scalar(kind))}
        if kind == "link" and message.link:
            return self._link(message.link, node.at(kind))
        if kind == "resource" and message.resource:
            return self._resource(message.resource, node, when)
        return self.attachments.lower(Wanted(kind, node.scalar(kind)), when)  # type: ignore[arg-type]

    def _uri(self, text: Scalar) -> model.Template:
        # A tag may give any part of the address, the scheme included.
        sample = "any:thing" if re.match(r"\{[{%]", text.value) else TAG.sub("x", text.value.removesuffix("\n"))
        check_uri(self.found, sample, text.span)
        return self._template(text)

    def _link(self, link: Link, node: Node) -> Lowered:
        texts = {key: self._template(node.scalar(key)) for key in ("name", "description") if getattr(link, key)}
        mime_type = {"mime_type": link.mime_type} if link.mime_type else {}
        return {"kind": "link", "uri": self._uri(node.scalar("uri")), **texts, **mime_type}

    def _resource(self, resource: Resource, message: Map, when: model.Template | None) -> Lowered:
        node = message.at("resource")
        uri = None if resource.uri is None else node.scalar("uri")
        if resource.file is not None and resource.text is not None:
            self._conflict(node, "text", "file", "A resource has `file` or `text`, not both.", "Remove one of the two.")
        elif resource.file is not None:
            wanted = Wanted("resource", node.scalar("file"), uri, resource.mime_type, resource.as_, resource.leave_out)
            return self.attachments.lower(wanted, when)
        elif resource.text is not None and resource.as_ == "file":
            self._conflict(node, "as", "text", "Text that is written here is sent as text.", "Remove `as`.")
        elif resource.text is not None and uri:
            texts = {"uri": self._uri(uri), "text": self._template(node.scalar("text"))}
            return {"kind": "document", **texts, "mime_type": resource.mime_type or "text/plain"}
        elif node not in self.validated.damaged:
            help = "Give it a `file`, or both a `text` and a `uri` such as `notes://today`."
            text = f"This resource has no `{'file' if resource.text is None else 'uri'}`."
            self.found.error("missing-key", message.key_at("resource").span, text, help)
        return {}


def _with_last_message(position: int, template: str, text: str) -> str:
    return edits.remove(edits.insert(text, ("messages", position), {"user": template}), ["template"])


def _nested(root: Map, message: Map, keys: list[str], text: str) -> str:
    """The file, with these keys of a `for` message moved under its `messages`: one message for each speaker."""
    location, data = next(_locations(root, message)), message.data()
    if "messages" in data or "role" in data:
        raise edits.CannotEdit("It is not clear which message these keys belong to.")
    text = edits.put(text, (*location, "messages"), [{key: data[key]} for key in keys])
    for key in keys:
        text = edits.remove(text, (*location, key))
    return text


def _locations(parent: Node, message: Map) -> Iterator[tuple[str | int, ...]]:
    for n, item in enumerate(getattr(parent.child("messages"), "items", ())):
        for rest in [()] if item.start == message.start else _locations(item, message):
            yield ("messages", n, *rest)
