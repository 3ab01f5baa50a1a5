"""A catalog as one person sees it: arguments with `default_from` have that person's values."""

from .. import content
from ..caller import Facts, for_caller, is_personal
from ..catalog import Catalog
from ..model import Json, Prompt


class Personal(Catalog):
    """Made for one request and kept nowhere, so that nobody else can get these values."""

    def __init__(self, shared: Catalog, facts: Facts) -> None:
        self.info, self.digest = shared.info, shared.digest
        self._shared, self._facts = shared, facts

    def called(self, name: str) -> Prompt | None:
        prompt = self._shared.called(name)
        return for_caller(prompt, self._facts) if prompt else None

    def find(self, name: str) -> Prompt:
        return for_caller(self._shared.find(name), self._facts)

    @property
    def compiled(self) -> list[Prompt]:  # type: ignore[override]
        return [for_caller(prompt, self._facts) for prompt in self._shared.compiled]

    @property
    def listing(self) -> list[Json]:
        by_name, items = self._shared.by_name, []
        for item in self._shared.listing:
            name = item["name"]
            if is_personal(by_name[name]):
                item = content.listing(self.find(name), name)
            items.append(item)
        return items
