"""The kinds of recording."""

from enum import StrEnum

DEFAULT_FPS = 25.0  # for images, which carry no time

ASPECT_HELP = "The picture's true width over its height, if it is squeezed: 1.778 for 16:9."
SPEED_HELP = "How many times too fast it plays: 0.5 for half-speed slow motion."
ROTATE_HELP = "Degrees to turn the picture clockwise: 90, 180 or 270."


class Input(StrEnum):
    """What a recording holds: pictures, or masks that someone else has cut."""

    VIDEO = "video"
    SILHOUETTES = "silhouettes"


class RecordingKind(StrEnum):
    """What an evaluation can read: either kind of `Input`, or one finished energy image per walk."""

    VIDEO = "video"
    SILHOUETTES = "silhouettes"
    ENERGY = "energy"


class SegmenterName(StrEnum):
    """What cuts people out of video in an evaluation: the shipped network, or a paper's subtraction."""

    DEFAULT = "default"
    ELDA = "elda"
    KFDA = "kfda"
