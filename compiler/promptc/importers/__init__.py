"""Brings in other tools' prompts. `run` is the one call.

`sources` finds the files, `detection` tells their format, a reader in `formats/` makes a `Definition` of each prompt,
and `output/` writes it. The other files here are what the readers share.
"""
