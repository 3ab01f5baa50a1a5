"""A catalog's files: finding them, reading YAML with positions and as it was typed, and writing YAML."""
