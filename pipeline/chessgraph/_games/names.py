"""When two spellings are the same name."""

import unicodedata


def clean_name(name: str) -> str:
    """A name as it is shown: composed Unicode, single spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """What is left of a name without case, spacing and Unicode form.

    >>> name_key(" Oak,  EM")
    'oak,em'
    """
    if name.isascii():
        return "".join(name.lower().split())
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(folded.split())
