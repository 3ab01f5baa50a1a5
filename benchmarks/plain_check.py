"""The least that a checker could do: load each prompt file of a folder, and compile its templates."""

import sys
from pathlib import Path

import jinja2
import yaml

if __name__ == "__main__":
    environment = jinja2.Environment()
    for path in Path(sys.argv[1]).glob("*/*.yaml"):
        prompt = yaml.safe_load(path.read_bytes())
        for message in prompt.get("messages") or [{"user": prompt["template"]}]:
            for source in message.values():
                environment.from_string(source)
