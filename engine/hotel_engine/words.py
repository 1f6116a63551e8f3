"""Machine words: 64-bit integers and packed vectors of them when compiled, plain `int` and `list` when not.

mypyc reads the imports, and the interpreter runs the other branch. So the source form needs neither package,
and code that uses these names must keep within 63 bits to give the same answers in both forms.

In hot code, avoid `word if test else 0`: mypyc boxes a choice between a word and a literal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i64, mypyc_attr
else:
    i64, vec = int, list

    def mypyc_attr(**_):
        return lambda definition: definition


__all__ = ["i64", "mypyc_attr", "vec"]
