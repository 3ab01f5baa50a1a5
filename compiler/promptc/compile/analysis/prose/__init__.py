"""Checks of the text outside tags, which is sent as it stands."""
