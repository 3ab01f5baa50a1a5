"""Jinja as promptc defines it: `syntax` reads a template, `library` says what it may use, `sandbox` runs it."""
