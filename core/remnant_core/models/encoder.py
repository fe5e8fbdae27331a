"""A transformer in ONNX form, with its tokenizer."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from remnant_core.models.files import TOKENIZER, WEIGHTS

MAX_TOKENS = 256
# Larger batches outgrow the processor's cache, and are slower for each token.
_BATCH_TOKENS = 512


class Encoder:
    def __init__(self, folder: Path, threads: int, weights: str = WEIGHTS) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        # Spinning threads would take the cores that Postgres and the other processes are waiting for.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(folder / weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0]
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()

    @property
    def axes(self) -> int:
        """The output has three if it is a vector a token, and two if it is logits."""
        return len(self._output.shape)

    @property
    def width(self) -> int | None:
        """The size of the output's last axis, where the file states it."""
        size = self._output.shape[-1]
        return size if isinstance(size, int) else None

    def tokenize(self, text: str | tuple[str, str], limit: int = MAX_TOKENS) -> Encoding:
        # A "[SEP]" in a user's text is text.
        return self.tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=Truncation(limit))

    def run(self, encodings: Sequence[Encoding]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Each encoding's index and output, padding included. Like lengths run together, to pad little."""
        batch: list[int] = []
        for index in sorted(range(len(encodings)), key=lambda index: len(encodings[index])):
            if batch and (len(batch) + 1) * len(encodings[index]) > _BATCH_TOKENS:
                yield from zip(batch, self._forward([encodings[i] for i in batch]), strict=True)
                batch = []
            batch.append(index)
        if batch:
            yield from zip(batch, self._forward([encodings[i] for i in batch]), strict=True)

    def _forward(self, batch: Sequence[Encoding]) -> NDArray[np.float32]:
        ids, mask, types = np.zeros((3, len(batch), len(batch[-1])), np.int64)
        for row, encoding in enumerate(batch):
            size = len(encoding)
            ids[row, :size], mask[row, :size], types[row, :size] = encoding.ids, 1, encoding.type_ids
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        output: NDArray[np.float32]
        (output,) = self._session.run([self._output.name], {name: given[name] for name in self._inputs})
        return output
