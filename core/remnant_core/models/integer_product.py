"""Matrix products of 8-bit numbers, in a quarter of the time that numpy takes in floats.

ONNX Runtime does them, as a graph of one node. That is spelt out here in protobuf's wire format, since the `onnx`
package would add 60 MB to write these few fields.
"""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

_TYPES = {"uint8": 2, "int8": 3, "int32": 6}


class IntegerProduct:
    """`(rows - zero) @ columns`. Without VNNI, two neighbouring products must sum to under 2**15."""

    def __init__(self, zero: int = 0, columns: NDArray[np.int8] | None = None) -> None:
        """Columns that never change are given here, and are then laid out for speed."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        self._session = onnxruntime.InferenceSession(_model(zero, columns), options, ["CPUExecutionProvider"])
        self._session._model_bytes = None  # a second copy of the columns, kept only for a change of provider

    def __call__(self, rows: NDArray[np.uint8], columns: NDArray[np.int8] | None = None) -> NDArray[np.int32]:
        given = {"rows": rows} if columns is None else {"rows": rows, "columns": columns}
        sums: NDArray[np.int32] = self._session.run(["sums"], given)[0]
        return sums


def _model(zero: int, columns: NDArray[np.int8] | None) -> bytes:
    """The numbers are those of the fields in onnx.proto."""
    graph = _message(
        (1, _message((1, b"rows"), (1, b"columns"), (1, b"zero"), (2, b"sums"), (4, b"MatMulInteger"))),
        (2, b"product"),
        (5, _tensor(b"zero", np.array(zero, np.uint8))),
        (11, _port(b"columns", "int8")) if columns is None else (5, _tensor(b"columns", columns)),
        (11, _port(b"rows", "uint8")),
        (12, _port(b"sums", "int32")),
    )
    return _message((1, 8), (7, graph), (8, _message((2, 17))))


def _tensor(name: bytes, values: NDArray[np.int8 | np.uint8]) -> bytes:
    sizes = ((1, size) for size in values.shape)
    return _message(*sizes, (2, _TYPES[values.dtype.name]), (8, name), (9, values.tobytes()))


def _port(name: bytes, kind: str) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, _TYPES[kind]))))))


def _message(*fields: tuple[int, int | bytes]) -> bytes:
    return b"".join(
        _varint(number << 3) + _varint(value)
        if isinstance(value, int)
        else _varint(number << 3 | 2) + _varint(len(value)) + value
        for number, value in fields
    )


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
