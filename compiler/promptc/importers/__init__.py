"""Brings in other tools' prompts: `sources` finds files, a reader gives definitions, and `destination` writes them."""
