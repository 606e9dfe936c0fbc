"""Unpacks one member of a zip in bounded memory.

zipfile bounds only Deflate. It unpacks all that it has read of bzip2 or LZMA, where a kilobyte can hold a gigabyte.
Those two are imported late, since Python can be built without them.
"""

import copy
import zipfile
import zlib

LZMA_PROPERTIES = slice(4, 9)  # after the encoder's version and their own length
LZMA_UNKNOWN_SIZE = b"\xff" * 8
LZMA_MEMORY_BYTES = 2**28  # the member chooses the size of the dictionary
MAX_PACKED_BYTES = 2**27

DAMAGE = (zipfile.BadZipFile, zlib.error, ImportError, OSError, EOFError, RuntimeError, ValueError, KeyError)


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """At most `member.file_size` bytes, whatever the member really holds. Raises one of `DAMAGE`."""
    size = member.file_size
    match member.compress_type:
        case zipfile.ZIP_STORED | zipfile.ZIP_DEFLATED:
            with archive.open(member) as file:
                return file.read(size)
        case zipfile.ZIP_BZIP2:
            data = _unpack_bzip2(_packed(archive, member), size)
        case zipfile.ZIP_LZMA:
            data = _unpack_lzma(_packed(archive, member), size)
        case _:
            raise zipfile.BadZipFile("unknown compression")
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile("wrong checksum")
    return data


def _unpack_bzip2(packed: bytes, size: int) -> bytes:
    import bz2

    return bz2.BZ2Decompressor().decompress(packed, size)


def _unpack_lzma(packed: bytes, size: int) -> bytes:
    import lzma

    alone = packed[LZMA_PROPERTIES] + LZMA_UNKNOWN_SIZE + packed[LZMA_PROPERTIES.stop :]
    try:
        return lzma.LZMADecompressor(lzma.FORMAT_ALONE, LZMA_MEMORY_BYTES).decompress(alone, size)
    except lzma.LZMAError as error:
        raise zipfile.BadZipFile from error


def _packed(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    stored = copy.copy(member)
    stored.compress_type = zipfile.ZIP_STORED
    stored.file_size = member.compress_size
    del stored.CRC  # it is of the unpacked bytes
    with archive.open(stored) as file:
        return file.read(MAX_PACKED_BYTES)
