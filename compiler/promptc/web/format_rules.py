"""The format's rules as a script, so that the studio's form has no copy of its own."""

from typing import get_args

from promptc_runtime import model
from promptc_runtime.argument_types import TYPES
from promptc_runtime.values import YES

from ..format import definitions, names

_COMMON_LOCALES = """
    ar-SA cs-CZ da-DK de-AT de-CH de-DE el-GR en-AU en-CA en-GB en-IE en-IN en-NZ en-SG en-US en-ZA es-AR es-ES es-MX
    fi-FI fr-BE fr-CA fr-CH fr-FR he-IL hi-IN hu-HU id-ID it-IT ja-JP ko-KR nb-NO nl-BE nl-NL pl-PL pt-BR pt-PT ro-RO
    ru-RU sv-SE th-TH tr-TR uk-UA vi-VN zh-CN zh-TW
"""


def script(has_codemirror: bool) -> bytes:
    """What `static/studio/format.d.ts` declares."""
    short_keys = {
        "arguments": definitions.Argument.short,
        "tables": definitions.Table.short,
        "resource": definitions.Resource.short,
        "link": definitions.Link.short,
    }
    rules = {
        "TYPE_LABELS": {kind: info.label for kind, info in TYPES.items()},
        "YES": sorted(YES),
        "RESERVED": sorted(names.RESERVED),
        "SHORT_KEYS": short_keys,
        "LOCALES": _COMMON_LOCALES.split(),
        "CALLER_FACTS": get_args(model.CallerFact),
        "HAS_CODEMIRROR": has_codemirror,
    }
    return b"".join(b"export const %s = %s;\n" % (name.encode(), model.encode(rule)) for name, rule in rules.items())
