"""JSON trees with numeric arrays in them, as bytes. Reading runs no code, unlike pickle.

Layout: the format's mark, the length of the JSON text, that text, then each array's raw bytes.
"""

import json
import math
import struct
from typing import Any

import numpy as np

_HEADER = struct.Struct("<8sQ")
_MARK = b"descent1"
_ARRAY = "$array"
_DTYPES = {
    np.dtype(code).newbyteorder("<").str
    for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")
} | {"<c8", "<c16"}


def pack(tree: Any) -> bytes:
    """Tuples come back as lists, and NumPy scalars as Python's."""
    blocks = []

    def describe(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            dtype = value.dtype.newbyteorder("<")
            if dtype.str in _DTYPES:
                if isinstance(value, np.generic):
                    return value.item()
                blocks.append(value.astype(dtype, copy=False).tobytes())
                return {_ARRAY: [dtype.str, value.shape]}
        raise TypeError(f"Neither JSON nor a numeric array: {value!r}")

    text = json.dumps(tree, default=describe, separators=(",", ":")).encode()
    return b"".join([_HEADER.pack(_MARK, len(text)), text, *blocks])


def unpack(data: bytes, max_json: float = math.inf) -> Any:
    """Raises ValueError on anything that `pack` did not write.

    Parsed JSON takes many times its size in memory, so give `max_json` for untrusted bytes.
    """
    if len(data) < _HEADER.size:
        raise ValueError("The data is cut short.")
    mark, length = _HEADER.unpack_from(data)
    if mark != _MARK or length > max_json:
        raise ValueError("The data is in another format, or too long.")
    position = _HEADER.size + length

    def restore(node: dict[str, Any]) -> Any:
        nonlocal position
        if _ARRAY not in node:
            return node
        dtype, shape = node[_ARRAY]
        if dtype not in _DTYPES or not _is_shape(shape):
            raise ValueError("An array is badly described.")
        array = np.frombuffer(data, dtype, math.prod(shape), position)
        position += array.nbytes
        return array.reshape(shape).copy()

    try:
        tree = json.loads(data[_HEADER.size : position].decode(), object_hook=restore)
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError("The data is garbled.") from error
    if position != len(data):
        raise ValueError("The data is not of its stated length.")
    return tree


def _is_shape(shape: object) -> bool:
    return (
        type(shape) is list and len(shape) <= 32 and all(type(n) is int and n >= 0 for n in shape)
    )
