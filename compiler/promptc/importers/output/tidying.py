"""What is changed in every definition before it is written, so that `check` has nothing to say of it."""

import re

from promptc_runtime.words import listed

from ...compile.placeholders import Code, name_for
from .. import lookalikes
from ..declarations import values
from ..definition import Definition

_CONFLICT = re.compile(r"(?m)^([ \t]*+)(<{7}|>{7})(?= |$)")


def tidy(definition: Definition) -> None:
    _drop_unused_arguments(definition)
    _drop_incomplete_examples(definition)
    _keep_conflict_markers(definition)


def _drop_unused_arguments(definition: Definition) -> None:
    used = {key: argument for key, argument in definition.arguments.items() if argument.is_used}
    owners = {key[:n] for key in used for n, character in enumerate(key) if character == "."}
    unused = [key for key in definition.arguments if key not in used and key not in owners]
    if outermost := [key for key in unused if key.rpartition(".")[0] not in (*used, *unused)]:
        _note_unused(definition, outermost)
    definition.arguments = used


def _note_unused(definition: Definition, keys: list[str]) -> None:
    still_text = set(lookalikes.names_by_text(definition).values())
    unfilled = [key for key in keys if name_for(key) in still_text]
    if unfilled:
        definition.hold_back(f"It declares {listed(unfilled, 'and')}, but spells that in a way that is not filled in.")
    if unused := [key for key in keys if key not in unfilled]:
        definition.note(f"No placeholder stands for {listed(unused, 'or')}, so people are not asked for that.")


def _drop_incomplete_examples(definition: Definition) -> None:
    samples, definition.examples = definition.examples, []
    for sample in samples:
        given = {key: value for key, value in values(definition, sample).items() if key in definition.arguments}
        missing = [key for key, argument in definition.arguments.items() if argument.is_required and key not in given]
        if sample and missing:
            definition.note(f"A sample with no value for {listed(missing)} is left out.")
        elif sample and not definition.arguments:
            definition.note("Its sample is left out, since it has no blanks to fill in.")
        elif given and given not in definition.examples:
            definition.examples.append(given)


def _keep_conflict_markers(definition: Definition) -> None:
    """A catalog refuses git's markers, unless they are written so that they must be meant."""
    for n, message in enumerate(definition.messages):
        if "<<<<<<<" in message.template or ">>>>>>>" in message.template:
            if Code(message.template).outside(_CONFLICT):
                definition.hold_back("It holds the markers of a git conflict. Keep one side, unless they are meant.")
            definition.messages[n] = message._replace(template=_CONFLICT.sub(r'\1{{ "\2" }}', message.template))
