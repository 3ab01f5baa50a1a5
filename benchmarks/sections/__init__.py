"""Each module has a `run(lab)` that yields tables, and needs no other to have run."""
