"""Generated prompts, and the same prompts written out for each server."""
