"""The JSON key for each column."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence


def usual_key(name: str) -> str:
    """The spelling of the script that this command replaces."""
    return re.sub(r"[^a-z0-9_]+", "_", name.lower())


def keys_for(header: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """Distinct keys, none of them `taken`. Moving columns never swaps different names' keys."""
    names = [unicodedata.normalize("NFC", name) for name in header]
    spellings = defaultdict(set)
    for name in names:
        spellings[usual_key(name)].add(literal_key(name))

    def stem(position: int, name: str) -> str:
        usual = usual_key(name)
        if not name.strip():
            return f"column_{position}"
        is_free = usual.strip("_") and len(spellings[usual]) == 1 and usual not in taken
        return usual if is_free else literal_key(name)

    stems = [stem(position, name) for position, name in enumerate(names, 1)]
    reserved, keys = set(stems), dict[str, None]()
    for each in stems:
        key, copy = each, 1
        while key in keys or key in taken or (copy > 1 and key in reserved):
            copy += 1
            key = f"{each}_{copy}"
        keys[key] = None
    return list(keys)


def literal_key(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name).lower().split())
