"""Names for the kinds of array that the stages pass to each other."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs widen every dtype, so these aliases document intent and leave the dtype open.
Image: TypeAlias = NDArray[Any]  # uint8, (rows, columns) or (rows, columns, channels)
Floats: TypeAlias = NDArray[Any]
Labels: TypeAlias = NDArray[Any]  # class names or indices, one per sample
Flags: TypeAlias = NDArray[Any]  # bool
