"""Moved. This goes once nothing imports it."""

from .doubts import Doubts

Risks = Doubts
