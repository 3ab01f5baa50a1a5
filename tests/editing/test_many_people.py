"""Three people edit in any order, on a disk that fails now and then. Ana and Ben share a folder, and Cy has a clone.

`PROMPTC_EXAMPLES=500 pytest tests/editing/test_many_people.py` runs it for longer.
"""

import os
import re
import tempfile
from contextlib import ExitStack, nullcontext, suppress
from itertools import count
from pathlib import Path
from subprocess import CalledProcessError

from hypothesis import Phase, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from promptc.editing.unsaved import Unsaved
from promptc.source import edits
from promptc.web.studio import actions, review, versions, views
from promptc.web.studio.session import File, OpenCatalog, Session
from promptc.workspace import Workspace
from promptc_runtime import PromptcError
from promptc_runtime.render import conversation
from support.faults import failing, visible
from support.repository import git, needs_git
from support.team import Team, isolate

PROMPT = """\
description: {0}
messages:
  - resource: guide.md
  - user: |
      This is {0}.
      {{{{ company }}}}
      and
      {{% include "_voice.md" %}}
"""
FILES = {
    "promptc.yaml": "name: team\nvariables:\n  company: Acme\n",
    "_voice.md": "Be kind.\n",
    "help/guide.md": "The guide.\n",
    **{f"help/{name}.yaml": PROMPT.format(name) for name in ("one", "two", "bystander")},
}
TYPED = re.compile(r"typed\d+x")

people = st.sampled_from(["ana", "ben", "cy"])
picks = st.integers(0, 5)
places = st.sampled_from(["top", "end", "tags"])
sides = st.sampled_from(["mine", "theirs"])
folders = st.sampled_from(["", "help", "sales", "Sales"])
names = st.sampled_from(["One", "Three", "Four"])
faults = st.none() | st.none() | st.tuples(st.sampled_from(["fsync", "replace", "link"]), st.integers(0, 5))


def said(session):
    """What each prompt that works says, by its path. An attachment counts by its text."""
    units = session.workspace.units.values()
    contents = {unit.path: conversation(unit.prompt, {}) for unit in units if unit.prompt}
    return {path: [m["content"].get("resource", m["content"])["text"] for m in sent] for path, sent in contents.items()}


def typed_in(texts):
    return {word for text in texts for word in TYPED.findall(text if isinstance(text, str) else text.decode())}


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack, self.numbers = ExitStack(), count()
        home = Path(self.stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.team = team = Team(home)
        for name in ("a.yaml", "b.yaml"):
            (team.colleague / "catalog" / name).unlink()
        team.colleague_pushes({f"catalog/{path}": text for path, text in FILES.items()})
        git(team.author, "pull", "-q")
        git(home, "clone", "-q", "-c", "user.name=Cy", "-c", "user.email=cy@example.com", team.shared, "cy")
        shared, own = self.opened(team.catalog), self.opened(home / "cy/catalog")
        catalogs = {"ana": shared, "ben": shared, "cy": own}
        self.sessions = {who: Session(it, Unsaved(it.workspace.files.root, who)) for who, it in catalogs.items()}
        self.typed = {who: set() for who in catalogs}
        self.given_up = set()
        """What may have lost a clash in a review. History must still have it."""
        self.private = set()
        """What has been typed, and not yet saved by the one who typed it."""

    def opened(self, folder):
        workspace = Workspace(folder)
        workspace.refresh()
        return OpenCatalog(workspace)

    def teardown(self):
        self.stack.close()

    def pick(self, who, number, *more):
        paths = [path for path in self.sessions[who].listing.units if "bystander" not in path]
        paths = sorted({*paths, *more})
        return paths[number % len(paths)] if paths else None

    def view(self, who, path):
        return views.edit(self.sessions[who], views.Edited(path=path))["view"]

    def do(self, who, action, request, fault, *, touches=(), may_change_all=False):
        """Gives the answer, or None after a failure, which must have left every file as it was."""
        session = self.sessions[who]
        folder, others = session.workspace.folder, [other for other in self.sessions.values() if other is not session]
        files, sayings = visible(folder), said(session)
        theirs = [typed_in(other.unsaved.get(path).text for path in other.unsaved.paths()) for other in others]
        try:
            with failing(fault[0], after=fault[1]) if fault else nullcontext():
                answer = action(session, request)
        except (PromptcError, OSError) as error:
            event(f"{action.__name__}: {'the disk failed' if isinstance(error, OSError) else 'refused'}")
            answer = None
        else:
            event(f"{action.__name__}: {'clashes' if answer.get('clashes') else 'done'}")
        session.catalog.load()
        if answer is None and action is not versions.save and action is not versions.restore:
            assert visible(folder) == files
        assert not [path for path in visible(folder) if "/." in f"/{path}"]
        now = said(session)
        if not may_change_all:
            assert all(now.get(path) == saying for path, saying in sayings.items() if path not in touches)
        if action is actions.rename and answer and request.path in sayings:
            assert now[answer["path"]] == sayings[request.path]
        if action not in (actions.rename, review.latest):  # a file that is renamed may displace a deleted one's draft
            assert theirs == [
                typed_in(other.unsaved.get(path).text for path in other.unsaved.paths()) for other in others
            ]
        return answer

    @rule(who=people, name=names, folder=folders, fault=faults)
    def create(self, who, name, folder, fault):
        self.do(who, actions.new, actions.New(name=name, folder=folder, starter="empty"), fault)

    @rule(who=people, number=picks, where=places, fault=faults)
    def type(self, who, number, where, fault):
        path, word = self.pick(who, number, "promptc.yaml"), f"typed{next(self.numbers)}x"
        view = self.view(who, path)
        data = edits.tree(view["text"]).data()
        place = ["messages", 1, "user"] if "messages" in data else ["template"]
        old = edits.tree(view["text"]).at(*place).data()
        if path == "promptc.yaml":
            place, value = ["variables", word], "Some value"
        elif where == "tags":
            place, value = ["tags"], [*data.get("tags", []), word]
        else:
            value = f"{word}\n{old}" if where == "top" else f"{old}{word}\n"
        changes = [{"op": "set", "path": place, "value": value}]
        request = views.Edited(path=path, text=view["text"], base=view["base"], changes=changes)
        if self.do(who, views.edit, request, fault):
            self.typed[who].add(word)
            self.private.add(word)

    @rule(
        who=people, number=picks, where=places, keep=sides, then=st.sampled_from(["stop", "send", "get"]), fault=faults
    )
    def type_and_go_on(self, who, number, where, keep, then, fault):
        """Chance alone seldom takes one change all the way to a colleague."""
        self.type(who, number, where, None)
        self.save(who, number, keep, fault)
        if then == "send":
            self.send(who, keep, is_accepted=True)
        elif then == "get":
            self.get_the_latest(who, keep, fault)

    @rule(who=people, number=picks, keep=sides, fault=faults)
    def save(self, who, number, keep, fault):
        if not (paths := self.sessions[who].unsaved.paths()):
            return
        view = self.view(who, paths[number % len(paths)])
        file = self.sessions[who].workspace.folder / view["path"]
        before = typed_in([file.read_bytes()] if file.exists() else [])
        self.private -= typed_in([view["text"]]) & self.typed[who]
        request = versions.Save(path=view["path"], over=view["version"], keep=keep)
        event(f"save with a clash: {view['clash']}")
        if self.do(who, versions.save, request, fault, touches=[view["path"]]) and not view["clash"]:
            assert typed_in([file.read_bytes()]) == before | typed_in([view["text"]])

    @rule(who=people, number=picks, name=st.none() | names, folder=folders, fault=faults)
    def rename_or_move(self, who, number, name, folder, fault):
        path = self.pick(who, number, *self.sessions[who].listing.files.materials)
        self.do(who, actions.rename, actions.Rename(path=path, name=name, folder=folder), fault, touches=[path])

    @rule(who=people, new=st.sampled_from(["company", "firm", "house"]), fault=faults)
    def rename_the_fixed_value(self, who, new, fault):
        text = (self.sessions[who].workspace.folder / "promptc.yaml").read_text()
        request = actions.RenameShared(section="variables", old=re.search(r"(\w+): Acme", text)[1], new=new)
        self.do(who, actions.rename_shared, request, fault)

    @rule(who=people, number=picks, fault=faults)
    def delete(self, who, number, fault):
        if path := self.pick(who, number):
            self.do(who, actions.delete, File(path=path), fault, touches=[path])

    @rule(who=people, number=picks, name=st.none() | names, fault=faults)
    def restore(self, who, number, name, fault):
        if gone := [version for version in self.sessions[who].history.deleted() if version.path.endswith(".yaml")]:
            id, path, *_ = gone[number % len(gone)]
            self.do(who, versions.restore, versions.Restore(path=path, id=id, name=name), fault)

    @rule(who=people, keep=sides, is_accepted=st.booleans())
    def send(self, who, keep, is_accepted):
        files = review.changes(self.sessions[who], review.Asked())["files"]
        paths = {file[key] for file in files for key in ("path", "was") if key in file}
        request = review.Sending(paths=paths, sentence="A change")
        while (answer := self.do(who, review.send, request, None)) and "clashes" in answer:
            answered = request.keep_in_update if answer["is_update"] else request.keep
            assert not all(clash["path"] in answered for clash in answer["clashes"])
            if keep == "theirs":
                files = visible(self.sessions[who].workspace.folder)
                self.given_up |= typed_in(files.get(clash["path"], b"") for clash in answer["clashes"])
            answered.update({clash["path"]: keep for clash in answer["clashes"]})
        if answer and is_accepted:
            with suppress(CalledProcessError):  # the review has conflicts, or nothing new
                self.team.accept(answer["branch"], "squash")
            git(self.team.colleague, "reset", "-q", "--hard")

    @rule(number=picks, where=places, keep=sides, fault=faults)
    def cross(self, number, where, keep, fault):
        """Everybody types at one place. Cy's change is accepted first."""
        for who in self.sessions:
            self.type(who, number, where, None)
        self.save("cy", number, keep, None)
        self.send("cy", keep, is_accepted=True)
        self.save("ana", number, keep, None)
        self.get_the_latest("ana", keep, fault)

    @rule(who=people, keep=sides, fault=faults)
    def get_the_latest(self, who, keep, fault):
        folder = self.sessions[who].workspace.folder
        before = typed_in(visible(folder).values())
        answer = self.do(who, review.latest, review.Keeping(), fault, may_change_all=True)
        if answer and "clashes" in answer:
            request = review.Keeping(keep={clash["path"]: keep for clash in answer["clashes"]})
            assert "clashes" not in (self.do(who, review.latest, request, None, may_change_all=True) or {})
        else:
            shared = typed_in([git(self.team.shared, "log", "--patch", "main")])
            assert before - shared - self.given_up <= typed_in(visible(folder).values())

    @invariant()
    def nothing_that_was_typed_is_lost_and_only_its_author_saves_it(self):
        for who, session in self.sessions.items():
            folder = session.workspace.folder
            assert self.typed[who] <= typed_in(file.read_bytes() for file in folder.rglob("*") if file.is_file())
            assert self.private.isdisjoint(typed_in(visible(folder).values()))

    @invariant()
    def no_file_is_torn_and_a_prompt_that_nobody_touched_says_the_same(self):
        for session in self.sessions.values():
            for path, content in visible(session.workspace.folder).items():
                assert edits.tree(content.decode()).data() if path.endswith(".yaml") else content.endswith(b".\n")
            assert said(session)["help/bystander.yaml"] == ["The guide.\n", "This is bystander.\nAcme\nand\nBe kind."]


@needs_git
def test_nobody_loses_work_whatever_three_people_do(monkeypatch):
    isolate(monkeypatch)
    examples = int(os.environ.get("PROMPTC_EXAMPLES", "3"))
    phases = [Phase.generate]  # making a failure smaller would take many minutes
    run_state_machine_as_test(Editing, settings=settings(max_examples=examples, stateful_step_count=15, phases=phases))
