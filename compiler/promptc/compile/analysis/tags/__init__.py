"""Checks of tags that can be parsed. The table in `analysis/__init__.py` says which module has which."""
