"""One reader for each format. What they share stands in the folder above."""

from collections.abc import Callable, Iterable, Iterator

from ...compile import tables
from ...format.names import TABLES
from ..columns import Columns
from ..definition import Failed, Result, Skipped, Unreadable
from ..detection import DATA, MARKDOWN, detect, why_not
from ..sources import File
from . import (
    claude,
    codex,
    copilot,
    dotprompt,
    espanso,
    gemini,
    github_models,
    goose,
    langchain,
    langfuse,
    markdown,
    mcp_yaml,
    prompty,
    semantic_kernel,
    table,
)

READERS: dict[str, tuple[Callable[..., Iterable[Result]], tuple[str, ...]]] = {
    "table": (table.read, (*TABLES, ".json", ".jsonl")),
    "markdown": (markdown.read, MARKDOWN),
    "claude": (claude.read, MARKDOWN),
    "codex": (codex.read, MARKDOWN),
    "copilot": (copilot.read, MARKDOWN),
    "gemini": (gemini.read, (".toml",)),
    "mcp-yaml": (mcp_yaml.read, DATA),
    "github-models": (github_models.read, DATA),
    "prompty": (prompty.read, (".prompty",)),
    "dotprompt": (dotprompt.read, (".prompt",)),
    "goose": (goose.read, DATA),
    "langchain": (langchain.read, DATA),
    "langfuse": (langfuse.read, DATA),
    "semantic-kernel": (semantic_kernel.read, (*DATA, ".txt")),
    "espanso": (espanso.read, DATA),
}
"""By the name that `--from` takes, with the endings of the files that are read from a folder."""

_OFFICE = (".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pages", ".pdf")


def read(file: File, form: str | None, columns: Columns) -> Iterator[Result]:
    """All that the file holds. Whatever is wrong with it ends as a result, so that the other files are still read."""
    try:
        yield from _read(file, form, columns)
    except (Unreadable, tables.TableError) as problem:
        yield Failed(str(problem))
    except OSError as error:
        yield Failed(f"It cannot be read: {error.strerror}.")
    except RecursionError:
        yield Failed("It is nested too deeply.")


def _read(file: File, given: str | None, columns: Columns) -> Iterable[Result]:
    if reason := file.refusal or why_not(file, is_insisted_on=file.is_named and bool(given)):
        return [Skipped(reason)]
    if isinstance(form := given or detect(file), Skipped):
        return [form]
    if form and (file.is_named or file.suffix in READERS[form][1]):
        return table.read(file, columns) if form == "table" else READERS[form][0](file)
    if file.suffix in _OFFICE:
        return [Skipped("This kind of file is not read. Save a table as .xlsx or .csv, and a text as .md or .txt.")]
    return [Skipped(f"It is not a `{form}` file." if form else "It is not in a format that holds prompts.")]
