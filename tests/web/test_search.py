import pytest

from promptc.source.files import Files
from promptc.web.studio.search import Index
from support import write

FILES = {
    "straight.yaml": "template: |\n  Please don't offer a\n  full refund.\n",
    "curly.yaml": "template: Don’t make a full offer, or a refund of 1,200.\n",
}


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("don't", ["curly.yaml", "straight.yaml"]),
        ("DON’T", ["curly.yaml", "straight.yaml"]),
        ("refund full", ["curly.yaml", "straight.yaml"]),
        ('"offer a full refund"', ["straight.yaml"]),
        ("“full offer” refund", ["curly.yaml"]),
        ("1,200", ["curly.yaml"]),
        ("template", []),
        ("?", []),
    ],
)
def test_the_studio_finds_words_and_phrases_however_they_are_typed(tmp_path, query, paths):
    files = Files(write(tmp_path, {name: "title: T\n" + text for name, text in FILES.items()}))
    assert sorted(Index().find(files, query)) == paths
