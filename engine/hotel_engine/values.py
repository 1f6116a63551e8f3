"""The base of the engine's small immutable classes."""

from dataclasses import FrozenInstanceError


class Value:
    """Equality, a hash and a repr by fields, for a dataclass declared with `eq=False, repr=False`.

    `dataclass` would compile these three methods for every class, which slows the import of the engine and
    so every bot start. For the same reason, a subclass that adds no field needs no decorator.
    """

    def __eq__(self, other: object) -> bool:
        return self.__dict__ == other.__dict__ if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        # A set, because a library that decodes dataclasses may fill the fields in any order.
        return hash(frozenset(self.__dict__.values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")
