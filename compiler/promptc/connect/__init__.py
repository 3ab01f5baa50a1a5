"""Adds a catalog, or a team's server, to the configuration of an MCP client."""

from .clients import CLIENTS, TOKEN_VARIABLE
from .configuration import LeftAlone, connect, entry_texts

__all__ = ["CLIENTS", "TOKEN_VARIABLE", "LeftAlone", "connect", "entry_texts"]
