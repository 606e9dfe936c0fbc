"""Faults of recorders that FFmpeg cannot write."""

import re
from pathlib import Path


def without_timing(stream: bytes) -> bytes:
    """Takes the VUI, which holds the frame rate and which x264 always writes, out of each baseline SPS."""

    def shortened(match: re.Match[bytes]) -> bytes:
        bits = "".join(f"{byte:08b}" for byte in match[1])
        at = 24  # after profile and level
        for field in "eeee.ee...":  # Exp-Golomb numbers and flags, up to vui_parameters_present_flag
            at += 1 if field == "." else 2 * (bits.index("1", at) - at) + 1
        if bits[at - 1] == "1":  # cropping
            for _ in range(4):
                at += 2 * (bits.index("1", at) - at) + 1
        bits = bits[:at] + "01"
        bits += "0" * (-len(bits) % 8)
        return b"\0\0\1\x67" + int(bits, 2).to_bytes(len(bits) // 8)

    return re.sub(rb"\x00\x00\x01\x67(.+?)(?=\x00\x00\x00\x01)", shortened, stream, flags=re.DOTALL)


def cut(path: Path, kept: float = 0.8) -> Path:
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    return path
