"""`i64` and `vec`: native integers and packed vectors when compiled, and plain `int` and `list` otherwise.

mypyc reads the imports, and the interpreter runs the other branch. So the source needs neither package.
Code that uses these types must stay within 63 bits to give the same results compiled and from source.

In hot code, avoid `value if test else 0`: mypyc boxes a choice between an `i64` and a literal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from librt.vecs import append, vec
    from mypy_extensions import i64, mypyc_attr
else:
    i64, vec = int, list

    def append(vector, item):
        vector.append(item)
        return vector

    def mypyc_attr(**_):
        return lambda definition: definition


__all__ = ["append", "i64", "mypyc_attr", "vec"]
