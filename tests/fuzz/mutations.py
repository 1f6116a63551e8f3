"""Seeded changes to valid files: small damage, and the shapes that make parsers costly."""

import io
import re
import zipfile

_VALUE = re.compile(rb'"[^"\n]*"|-?\d+(?:\.\d+)?|\[[^\[\]]*\]|\{[^{}]*\}|true|false|null')
_ODD_VALUES = [
    *b"0 -1 1 2 3 5 0.5 -0.0 1e308 1e999 NaN nan inf true null [] {} [[]] [0] [{}] [null]".split(),
    *b"1000000 2147483648 9223372036854775808 1979-05-27 1979-13-45T25:61:61Z".split(),
    *rb'"" "\u0000" "\ud800" "\n" "../a" "/" "classic" "0" "pass" "9999-12-31T23:59:59-23:59"'.split(),
    '"0 bid ²"'.encode(),
    b'"0 bid 999999999999999999"',
    b'"0 plan royal 64"',
]
_PUNCTUATION = [
    b'"',
    b"'",
    b'"""',
    b"'''",
    b"\\",
    b"#",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\xc2\xa0",
    b"\xff\xfe",
]
_PUNCTUATION += [bytes([byte]) for byte in b"[]{}=:,;.\t -"]


def _make_costly(rng):
    count = rng.choice([9, 90, 400, 4000, 7000])
    return rng.choice(
        [
            rng.choice([b"", b"-", b"0x", b"0o", b"0b", b"0.", b"1e"]) + b"1" * count,
            b"0x" + b"f" * count,
            b'"0 bid ' + b"9" * count + b'"',
            b"[" * count + b"]" * count,
            rng.choice([b"{a=", b'{"a":']) * count + b"1" + b"}" * count,
            b"{" + b"a." * count + b"a=1}",
            b"1\n" + rng.choice([b"a.", b'"a".', b"'' . "]) * count + b"a=1\n",
            b"1\n[" + b"a." * count + b"a]\n",
            b'"' + rng.choice([b"a", b"a/", b"\\\\", b" "]) * count + b'"',
            rng.choice(_PUNCTUATION) * count,
        ]
    )


def mutate(data, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        start = rng.randrange(len(data) + 1)
        end = min(len(data), start + rng.choice([0, 1, 1, 4, 40]))
        kind = rng.random()
        if kind < 0.6 and (value := _VALUE.search(data, start) or _VALUE.search(data)):
            start, end = value.span()
            new = _make_costly(rng) if kind < 0.2 else rng.choice(_ODD_VALUES)
        elif kind < 0.75:
            new = rng.choice(_PUNCTUATION)
        elif kind < 0.9:
            new = rng.choice([rng.randbytes(end - start), b"\xff" * (end - start)])
        else:
            new = data[start:end] * rng.choice([0, 2, 200])
        data = data[:start] + new + data[end:]
    return data


def mutate_zip(data, rng):
    """Usually change one member and keep the zip valid, because damage to the zip hides all behind it."""
    if rng.random() < 0.2:
        return mutate(data, rng)
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer, "w") as changed:
        names = source.namelist()
        # The top of an archive says how to read the rest.
        chosen = rng.choice(rng.choice([names, [name for name in names if name.count("/") < 2]]))
        for name in names:
            changed.writestr(name, mutate(source.read(name), rng) if name == chosen else source.read(name))
    return buffer.getvalue()
