"""Moved. This goes once nothing imports it."""

from .guesses import bare_number as bare_number
