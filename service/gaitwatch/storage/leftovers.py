"""Looks for deleted ciphertext in a SQLite file, so that a large one is only rewritten when it must be.

secure_delete zeroes freed cells and pages. But when SQLite rebuilds a b-tree page, it leaves old copies of
cells in the gap between the page's cell pointers and its content. About one row in thousands survives so.

A key for each subject would not replace this search: that key is a deleted row too, and so are their id and scores.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by the first byte of a b-tree page
PAGES_AT_ONCE = 4096
PIECE_BYTES = 8  # so any leftover of 15 bytes or more is found, and nothing by chance


def holds_any(file: BinaryIO, ciphertexts: Sequence[bytes]) -> bool:
    pieces = np.concatenate([np.empty(0, np.uint64), *(_pieces(each, 0) for each in ciphertexts)])
    gaps = b"".join(_gaps(file))
    return any(np.isin(_pieces(gaps, shift), pieces).any() for shift in range(PIECE_BYTES))


def _gaps(file: BinaryIO) -> Iterator[bytes]:
    file.seek(16)
    page_size = int.from_bytes(file.read(2))
    page_size = 2**16 if page_size == 1 else page_size
    file.seek(page_size)  # the first page holds only the schema
    while pages := file.read(PAGES_AT_ONCE * page_size):
        for start in range(0, len(pages), page_size):
            if header := HEADER_BYTES.get(pages[start]):
                cells, content = struct.unpack_from(">HH", pages, start + 3)
                yield pages[start + header + 2 * cells : start + (content or page_size)].strip(b"\0")


def _pieces(data: bytes, shift: int) -> "np.ndarray[tuple[int], np.dtype[np.uint64]]":
    shifted = memoryview(data)[shift:]
    return np.frombuffer(shifted, np.uint64, len(shifted) // PIECE_BYTES)
