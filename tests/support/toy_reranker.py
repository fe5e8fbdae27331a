"""A cross-encoder in ONNX form whose logit is the pair's number of tokens. It tests the code around a model."""

import shutil

from remnant_core.models.files import TOKENIZER, WEIGHTS, model_folder
from remnant_core.settings import Settings

FLOAT, INT64 = 1, 7
INT_ATTRIBUTE, INTS_ATTRIBUTE = 2, 7


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protocol buffers, from pairs of a field's number in onnx.proto and its value."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def matrix(name, element):
    shape = message((1, message((2, b"rows"))), (1, message((2, name))))
    return message((1, name), (2, message((1, message((1, element), (2, shape))))))


def write_toy_reranker(folder):
    to_float = message((1, b"to"), (3, FLOAT), (20, INT_ATTRIBUTE))
    along_rows = message((1, b"axes"), (8, 1), (20, INTS_ATTRIBUTE))
    graph = message(
        (1, message((1, b"attention_mask"), (2, b"ones"), (4, b"Cast"), (5, to_float))),
        (1, message((1, b"ones"), (2, b"logits"), (4, b"ReduceSum"), (5, along_rows))),
        (2, b"length"),
        (11, matrix(b"attention_mask", INT64)),
        (12, matrix(b"logits", FLOAT)),
    )
    (folder / WEIGHTS).parent.mkdir(parents=True)
    (folder / WEIGHTS).write_bytes(message((1, 7), (7, graph), (8, message((2, 11)))))
    settings = Settings()
    shutil.copy(model_folder(settings.embedding_model, settings.model_dir) / TOKENIZER, folder)
    return folder
