"""What one person asks of the catalog while they find and fill in a prompt, on the page or inside a chat."""

import time
from dataclasses import dataclass
from functools import partial

import anyio.to_thread
from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from promptc_runtime import RequestError
from promptc_runtime.caller import for_caller
from promptc_runtime.model import File, Json, Prompt
from promptc_runtime.server.api import HttpError
from promptc_runtime.server.live import Live
from promptc_runtime.server.logs import report_use
from promptc_runtime.server.people import Person
from promptc_runtime.server.turns import in_turn

from .. import filling
from .directory import Directory, Search, revision_of


class Filled(BaseModel):
    values: dict[str, filling.Value] = {}
    revision: str | None = None
    """That of the form which the values were entered in."""


def misshapen(error: ValidationError) -> RequestError:
    """The error's own text would quote what was typed."""
    return RequestError(f"The server cannot use this request: {error.errors()[0]['msg']}.")


@dataclass(frozen=True)
class Reader:
    """Made for one request. `app` is what the log calls the way in."""

    live: Live
    person: Person
    request: Request | None
    app: str

    @property
    def directory(self) -> Directory:
        return self.live.view(self.person).derived(Directory)

    def find(self, name: str) -> Prompt:
        """The version that would be rendered now, with this person's defaults."""
        return for_caller(self.directory.find(name).ready(), self.person.facts)

    def report(self, action: str, prompt: Prompt, started: float) -> None:
        scope = self.request.scope if self.request else None
        report_use(self.live, f"{self.app}/{action}", prompt, self.app, "ok", started, scope)

    def catalog(self) -> Json:
        directory, person = self.directory, self.person
        about = {"id": person.id, "name": person.name, "department": person.department}
        return {"title": directory.title, "version": directory.version, "person": about}

    async def search(self, asked: Search) -> Json:
        return await anyio.to_thread.run_sync(self.directory.search, asked)

    async def prompt(self, name: str) -> Json:
        directory, entry = self.directory, self.find(name).entry
        fields = await anyio.to_thread.run_sync(filling.fields, entry["arguments"])  # it may index a table's choices
        return directory.about(entry) | {"fields": fields, "revision": revision_of(entry), "version": directory.version}

    async def preview(self, name: str, filled: Filled) -> Json:
        return await in_turn(partial(filling.conversation, self.find(name), filled.values), self.request)

    async def text(self, name: str, filled: Filled) -> Json:
        """The finished prompt, and the files to attach to it. It is refused for a form that is out of date."""
        started, prompt = time.perf_counter(), self.find(name)
        if filled.revision not in (None, revision_of(prompt.entry)):
            raise HttpError(409, "The authors have just changed this prompt. Check the form, and try again.")
        text, files = await in_turn(partial(filling.finished, prompt, filled.values), self.request)
        self.report("copy", prompt, started)
        return {"text": text, "files": files}

    def file(self, name: str, digest: str) -> tuple[File, bytes]:
        """Only a prompt's own attachments and icon: its partials and tables are stored by digest too."""
        prompt = self.find(name)
        for file in (*prompt.entry.get("files", ()), prompt.entry.get("icon")):
            if file and file["digest"] == digest:
                return file, prompt.blobs[digest]
        raise HttpError(404, "This prompt has no such file now.")
