"""Seeded damage to text, bytes and JSON, for the property tests and for `scripts/fuzz.py`."""

import copy

ODD_TEXTS = [
    *("", " ", "\n", "\r", "\t", "\0", "\\", '"', "'", "`", "<", ">", "{", "[", "&", "*", ":", ",", ".", "-", "=", "%"),
    *(
        "0",
        "-1",
        "1e999",
        "nan",
        "inf",
        "9" * 30,
        "9" * 5000,
        "²",
        "٣",
        "１",
        "İ",
        "ß",
        "计划",
        "😀",
        "\u2028",
        "\ufeff",
    ),
    *("\x1b[", "\x1b]", "../", "&a ", "*a", "!!set ", "? [", "2026-13-45", "0001-01-01T00:00:00+23:59"),
]
ODD_VALUES = [None, True, -1, 0, 0.5, 1e308, 10**40, [], {}, [[]], [None], [{}], {"type": []}, *ODD_TEXTS]


def mutate_text(random, text, words=()):
    """Cut, repeat and splice `text` a few times. It may be bytes. `words` are more things to splice in."""
    for _ in range(random.randint(1, 4)):
        start = random.randint(0, len(text))
        end = min(start + random.choice([0, 1, 2, 4, 16, 200]), len(text))
        odd = random.choice([*ODD_TEXTS, *words])
        if isinstance(text, bytes):
            odd = random.choice(
                [odd.encode(), random.randbytes(end - start), b"\xff" * (end - start), bytes(end - start)]
            )
        elsewhere = random.randint(0, len(text))
        middle = random.choice([odd, odd, text[:0], text[start:end] * 2, text[elsewhere : elsewhere + 40]])
        text = text[:start] if random.random() < 0.05 else text[:start] + middle + text[end:]
    return text


def mutate_json(random, document):
    """Return a copy of `document` with a few values replaced, removed or moved, at any depth."""
    document = copy.deepcopy(document)
    for _ in range(random.randint(1, 5)):
        if not (places := list(_list_places(document))):
            break
        holder, key = random.choice(places)
        other_holder, other_key = random.choice(places)
        if random.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(random.choice([random.choice(ODD_VALUES), other_holder[other_key]]))
    return document


def _list_places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _list_places(value[key])
