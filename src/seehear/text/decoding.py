"""Bytes to text, for files that people save themselves."""


def decode_text(raw: bytes) -> tuple[str, str]:
    """Return the text, without a byte order mark, and the name of the encoding that was chosen."""
    import chardet

    encoding = chardet.detect(raw, max_bytes=max(len(raw), 1), prefer_superset=True)["encoding"] or "utf-8"
    return raw.decode(encoding, errors="replace").removeprefix("\ufeff"), encoding
