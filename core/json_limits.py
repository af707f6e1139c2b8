"""Bound the size of a JSON document before it is parsed and validated."""

import re
from dataclasses import dataclass
from itertools import islice

_TOKEN = re.compile(r""""[^"\\]*+(?:\\.[^"\\]*+)*+"?|[\[{,]|(?<![\w.+-])[\w.+-]""", re.S)


@dataclass
class DocumentSize:
    value_count: int = 0
    object_count: int = 0
    longest_collection: int = 0
    longest_string: int = 0


def exceeds_token_limit(text: str, token_limit: int) -> bool:
    """Return whether `text` has more than `token_limit` keys, values and commas. Time is linear, memory constant."""
    return len(text) > token_limit and next(islice(_TOKEN.finditer(text), token_limit, None), None) is not None


def measure_document(document: object) -> DocumentSize:
    """Return the size of a parsed JSON document, without recursion."""
    size, pending = DocumentSize(), [document]
    while pending:
        node = pending.pop()
        size.value_count += 1
        if isinstance(node, str):
            size.longest_string = max(size.longest_string, len(node))
        elif isinstance(node, dict | list):
            size.object_count += isinstance(node, dict)
            size.longest_collection = max(size.longest_collection, len(node))
            pending.extend(node.values() if isinstance(node, dict) else node)
    return size
