"""A team's published version: which release is served, and how the next one takes its place.

The branch `main` is the truth, and moving it is what makes a release. The bundle, the published folder and the record
are derived from it. So what engineers push and what a crash interrupted are both taken up by `follow`.
"""

import json
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from promptc_runtime import PromptcError
from promptc_runtime.bundle import write_bundle
from promptc_runtime.model import encode
from promptc_runtime.server.rules import Team as Settings
from promptc_runtime.words import count, listed, quoted

from ..editing.scaffold import init_catalog
from ..source import disk
from ..source.files import Files
from ..workspace import Workspace
from . import folders
from .home import Home
from .remote import Remote, Unreachable
from .repository import BRANCH, EMPTY, UNPUSHED, Repository, Signature
from .reviews import Reviews

_LABEL_CHARACTERS = 10
_MOST_DROPPED = 100


class Release(NamedTuple):
    commit: str
    """Empty until the first version that builds."""
    folder: str
    """Where the catalog is in that commit."""
    tree: str
    workspace: Workspace


class Team:
    def __init__(self, home: Home, name: str, settings: Settings, approvers: list[str]) -> None:
        """Opens what the home has of the team, without asking its remote. A new team gets the starter catalog."""
        self.home, self.name = home, name
        self.settings, self.approvers = settings, approvers
        self.repository = Repository(home.repository(name))
        self.reviews = Reviews(home.reviews(name), self.repository)
        self.lock = threading.RLock()
        """Held while the release changes. That can wait for the network, so no author's request takes it."""
        self.remote: Remote | None = None
        """None if the team has no `repository`, or if that did not answer the last time."""
        self.cause = ""
        """Why not, for the log."""
        self.notice = ""
        """A sentence for the page about what the last push has dropped. It holds nothing up."""
        self._remote_problem = self._build_problem = self._disk_problem = ""
        self._examined: tuple[str | None, str] = (None, "")
        """The commit and folder that were last served, or found not to build."""
        self._bundled = ("", "")
        """The commit and tree in the bundle. At a start, that may be missing or an older promptc's."""
        if not settings.repository and not self.repository.look_up(BRANCH):
            self._begin_with_starter()
        self._on_disk = Workspace(home.published(name), cached="clean")
        self.release = self._recorded_release()
        self._serve_main()
        if self._build_problem and self.release.commit:
            with suppress(PromptcError, OSError):  # then the bundle stays as it is
                self._take_up(self.release.commit, self.release.folder)

    @property
    def problems(self) -> list[str]:
        """Why the newest version may not be the one that is served."""
        return [*filter(None, (self._remote_problem, self._build_problem, self._disk_problem))]

    @property
    def messages(self) -> list[str]:
        """Sentences for the page and the log."""
        return [*self.problems, self.notice] if self.notice else self.problems

    def follow(self) -> None:
        """Fetches the remote, and serves `main` if it is new and builds."""
        with self.lock:
            self._fetch()
            self._serve_main()

    def build(self, tree: str) -> Workspace:
        """Compiles another version of the catalog. Only what differs from the release is compiled again."""
        while True:
            release = self.release
            workspace = release.workspace.with_changes(self.repository.changes(release.tree, tree))
            if self.release.commit == release.commit:  # or the published folder changed while it was read
                return workspace

    def check_can_release(self) -> None:
        """Call it after `follow`, with the lock held. A release must not take the place of what an engineer pushed."""
        if self._remote_problem:
            raise PromptcError(f"Nothing was published. {self._remote_problem}")
        if self.repository.look_up(BRANCH) != self.release.commit and (self.remote or not self._build_problem):
            raise PromptcError(f"Nothing was published. {self._build_problem or self._disk_problem}")

    def publish(self, commit: str, tree: str, workspace: Workspace) -> None:
        """Makes a commit on top of the release the next release. If this raises, the old one is still served."""
        with self._bundle_replaced(workspace, commit, tree):
            if self.remote:
                self.remote.push(commit)
            else:
                self.repository.point(UNPUSHED, commit)
            self.repository.point(BRANCH, commit)
        self._examined, self._build_problem, self.notice = (commit, self.release.folder), "", ""
        self.release = Release(commit, self.release.folder, tree, workspace)
        self._write_down()

    def _begin_with_starter(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            init_catalog(Path(scratch, self.name))
            begin(self.repository, Files(Path(scratch, self.name)))

    def _recorded_release(self) -> Release:
        """The release that was served last, with the published folder put right if a crash left it half written."""
        record, folder = self.home.release_record(self.name), self._on_disk.folder
        recorded = {"commit": "", "folder": "", "tree": EMPTY}
        if record.exists():
            recorded = json.loads(record.read_bytes())
        elif not self.settings.repository:
            commit = self.repository.look_up(BRANCH) or ""
            recorded = {"commit": commit, "folder": "", "tree": self.repository.tree_of(commit, "") or EMPTY}
        disk.make_folder(folder)
        self._mirror(Files(folder), recorded["tree"])
        self._on_disk.refresh()
        return Release(recorded["commit"], recorded["folder"], recorded["tree"], self._on_disk.with_changes({}))

    def _fetch(self) -> None:
        remote, problem, cause = None, "", ""
        if address := self.settings.repository:
            try:
                remote = Remote(self.repository, address, self.home.root)
            except PromptcError as error:
                problem = f"{error} Colleagues keep the last release, and nothing can be published meanwhile."
                cause = f"git says: {error.said}" if isinstance(error, Unreachable) else ""
        self.remote, self._remote_problem, self.cause = remote, problem, cause

    def _serve_main(self) -> None:
        settings, folder = self.settings, self.release.folder
        if not self.repository.look_up(UNPUSHED):
            if settings.repository:
                folder = settings.folder.strip("/")
            else:
                self._drop_fetched()
        tip = self.repository.look_up(BRANCH)
        if tip and (tip, folder) != self._examined:
            try:
                notice = self._dropped_by(tip)
                self._take_up(tip, folder)
                self._build_problem, self.notice = "", notice
            except PromptcError as error:
                self._build_problem = (
                    f"The team's newest version cannot be served. {error} "
                    "Colleagues keep the last release until that is mended."
                )
            except OSError as error:
                self._disk_problem = disk_problem(error)
                return
            self._examined = tip, folder
            self._write_down()
        elif self._disk_problem:
            self._write_down()

    def _dropped_by(self, tip: str) -> str:
        """Says which approved change a forced push takes out of the release, if any."""
        served = self.release.commit
        commits = self.repository.log(f"{tip}..{served}", "", most=_MOST_DROPPED) if served not in ("", tip) else []
        if not (approved := [commit.sentence for commit in commits if commit.approver]):
            return ""
        return (
            f"The history of the team's repository was rewritten, and no longer has {listed(approved, 'and', 3)}. "
            "Check that the prompts still say what was approved."
        )

    def _drop_fetched(self) -> None:
        """Takes out of `main` what a former `repository` brought and was never served. It may be another team's."""
        if not self.release.commit:
            self._begin_with_starter()
        elif self.repository.look_up(BRANCH) != self.release.commit:
            self.repository.point(BRANCH, self.release.commit)

    def _take_up(self, commit: str, folder: str) -> None:
        """Makes a commit that is in `main` already the release, if it builds."""
        tree = self.repository.tree_of(commit, folder)
        if not tree:
            raise PromptcError(f"It has no folder {quoted(folder)}.")
        if tree == self.release.tree:
            # Authors can then mend a release in which a newer promptc finds mistakes.
            self.release = self.release._replace(commit=commit, folder=folder)
        workspace = self.build(tree)
        check_builds(workspace)
        changes = self.repository.log(commit, folder, most=1)
        last_change = changes[0].id if changes else commit
        if self._bundled != (last_change, tree):
            with self._bundle_replaced(workspace, last_change, tree):
                pass
        self.release = Release(commit, folder, tree, workspace)

    @contextmanager
    def _bundle_replaced(self, workspace: Workspace, commit: str, tree: str) -> Iterator[None]:
        """The bundle is on the disk before the block runs, and is served only if the block succeeds."""
        catalog = workspace.catalog
        with disk.replacing(self.home.bundle(self.name)) as stream:
            write_bundle(stream, catalog.info | {"label": commit[:_LABEL_CHARACTERS]}, catalog.compiled)
            stream.flush()
            os.fsync(stream.fileno())
            yield
        self._bundled = commit, tree

    def _write_down(self) -> None:
        """Brings the record and the published folder up to the release. Until then, it works from memory."""
        release = self.release
        record = {"commit": release.commit, "folder": release.folder, "tree": release.tree}
        try:
            disk.save(self.home.release_record(self.name), encode(record))
            if self._disk_problem:  # some files may have been written
                self._on_disk.refresh()
            changed = self._mirror(self._on_disk.files, release.tree)
        except OSError as error:
            self._disk_problem = disk_problem(error)
            return
        self._disk_problem = ""
        self._on_disk.share(release.workspace)
        self._on_disk.refresh(changed=changed)
        self.release = release._replace(workspace=self._on_disk.with_changes({}))

    def _mirror(self, files: Files, tree: str) -> list[str]:
        """Makes the published folder hold that tree, and says which paths changed."""
        paths = folders.differing(files, self.repository.digests(tree))
        folders.write(files.root, dict.fromkeys(paths) | self.repository.read(tree, paths))
        return paths


def begin(repository: Repository, files: Files) -> None:
    """Makes these files a team's first release. A link is replaced by the file that it leads to."""
    contents = {path: Path(found.location).read_bytes() for path, found in files.found.items()}
    tree = repository.with_changes(EMPTY, contents)
    repository.changes(EMPTY, tree)  # it refuses a name that could not be written again
    repository.point(BRANCH, repository.commit(None, "", tree, Signature("promptc", ""), None, "The first version"))


def check_builds(workspace: Workspace) -> None:
    if errors := workspace.errors():
        first = errors[0]
        where = quoted(first.span.source.path)
        raise PromptcError(f"It has {count(len(errors), 'mistake')}. In {where}: {first.message}")


def disk_problem(error: OSError) -> str:
    return f"The server cannot write to its disk. {error.strerror}. Tell whoever runs it."
