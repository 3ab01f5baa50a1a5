"""Load a compiled prompt catalog, render its prompts, and serve them over MCP."""

import os

from .bundle import read_bundle
from .catalog import Catalog
from .errors import BundleError, PromptcError, RenderError, RequestError
from .version import __version__

__all__ = ["BundleError", "Catalog", "PromptcError", "RenderError", "RequestError", "__version__", "load"]


def load(path: str | os.PathLike[str]) -> Catalog:
    """Read a bundle that `promptc build` wrote."""
    return Catalog(*read_bundle(path))
