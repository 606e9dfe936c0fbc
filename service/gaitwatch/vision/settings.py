"""What tunes detection and tracking. The defaults suit video from a fixed camera.

A size "in heights" is a fraction of the person's height. A "level" is a mask's value, from 0 to 255.
"""

from dataclasses import dataclass

MAX_PEOPLE = 24  # in view at once: each costs a run of the segmenter in every frame
MIN_HEIGHT_PX = 42  # of the frame: below this, legs are two pixels wide


@dataclass(frozen=True)
class SearchSettings:
    """Which moving blobs are searched for new people. Each costs up to four runs of the segmenter."""

    every_s: float = 0.11  # three frames at 25 a second: a newcomer is still at the edge
    largest_blobs: int = 3  # tried in one search, which bounds its cost
    growth: float = 1.4  # times the area of recent clutter, which someone who enters soon outgrows
    clutter_decay_s: float = 1.5  # time constant, so that a passing car raises the bar only briefly
    max_clutter_share: float = 0.5  # of the picture: more is a change of light, which often comes with a person
    small_blob_every_s: float = 0.35  # smaller blobs take turns, so that a lorry cannot hide a distant walker
    retry_after_s: float = 2.0  # an empty blob waits this long, so that the others get their turn
    same_blob_iou: float = 0.4  # loose, since leaves and flags change shape
    explained_share: float = 0.5  # of a blob inside a known person's box: the blob is that person
    overlooked_height: float = 0.15  # of the frame's shorter side: so large a blob may be someone who was missed
    trunk_columns: int = 5  # of the thumbnail: wider than a limb or a shadow's edge
    margin: float = 0.06  # heights around a person, for hair and blur: neither searched nor learned as background


@dataclass(frozen=True)
class PoseSearchSettings:
    """Where the pose network looks for new people when there is no background, and how many runs it may spend."""

    first_runs: int = 60  # everyone who is in view from the start must be found at once
    runs_per_search: int = 20  # so that those are spread over a few frames
    runs_per_s: float = 8.0  # from then on: less than following one person costs
    saved_runs: int = 16  # in a lull, for the next newcomer

    largest: float = 0.85  # of the frame's height: the height of the largest window's person
    smallest: float = 0.14  # of the frame's shorter side
    size_step: float = 1.4
    grid_step: float = 0.15  # heights
    reach: float = 0.25  # heights: a run finds whoever stands this near
    retry_after_s: float = 2.0
    min_score: float = 0.08  # from 0 to 1: less motion is noise

    presence_to_start: float = 0.9
    max_lean_deg: float = 35.0  # the masks are right only for someone upright
    known_iou: float = 0.5  # the joints have led to someone who is already followed


@dataclass(frozen=True)
class DetectorSettings:
    """How a mask becomes a detection, and when its outline is unfit for gait."""

    search: SearchSettings = SearchSettings()
    pose_search: PoseSearchSettings = PoseSearchSettings()

    # A blob says little of where its person stands, and may be nobody; a track's prediction is good.
    tries_to_start: int = 4  # windows
    tries_to_follow: int = 2
    confidence_to_start: float = 0.8  # the mask's mean, from 0 to 1
    confidence_to_follow: float = 0.74

    min_area_px: int = 60  # of the window: less is a speck
    min_tracked_height_px: int = 14  # of the frame: people are followed before they are large enough for gait
    min_height_px: int = MIN_HEIGHT_PX
    sure_level: int = 170  # odds of 2 to 1
    # Given room below the feet, the network half believes in legs there, and would earn itself more room.
    max_unsure_rows: int = 3  # of the window, below the lowest sure one
    # Clothes the shade of a shadow leave the network unsure of a whole body. A track is evidence that one is there.
    faint_level: int = 64  # odds of 1 to 3
    min_sure_share: float = 0.6  # of the pixels above that level: with fewer sure ones, the mask is unsure
    tracked_odds: float = 3.0  # times each pixel's odds in such a mask, which lifts the faint level to even

    drops_specks: bool = True  # off where the scene has done so
    min_fragment_share: float = 0.12  # of the largest piece's area: a head or a leg has more
    merged_contact: float = 0.05  # of the person's area that may touch another mover, as a hand does in passing

    # How much of the outline may lie on the frame's edge, in heights:
    top_contact: float = 0.11  # a tuft of hair
    bottom_contact: float = 0.05  # a heel
    side_contact: float = 0.12  # a hand
    accepts_tight_crops: bool = False  # take a body that fills the frame from top to bottom as whole

    # The height of someone whose head or feet are out of view:
    height_per_width: float = 2.6  # of a body in mid-stride
    max_height_per_visible: float = 4.0  # so that a wide sliver does not become a giant
    max_height_per_frame: float = 1.5  # a larger window would be mostly outside the picture
    # A body that runs out of its window gets another, which must be large enough to end the search soon:
    overflow_shift: float = 0.1  # heights
    overflow_growth: float = 1.2  # times the height


@dataclass(frozen=True)
class TrackerSettings:
    """How people are followed from frame to frame, and told apart when they meet."""

    max_tracks: int = MAX_PEOPLE + 1  # one more shows that the limit is passed
    crowd: int = 3  # tracks: among so many, someone is always entering or leaving

    probation_s: float = 0.3  # false detections rarely last longer
    lost_after_s: float = 0.3  # undetected, on probation: two missed frames at a low frame rate
    max_hidden_s: float = 1.2  # undetected, after probation: time to pass behind a person or a post
    max_ignored_s: float = 2.0  # in an ignored zone, unreported: time to cross a strip
    max_still_s: float = 12.0  # someone who stands this long joins the background
    max_never_moved_s: float = 2.5  # a track that has never moved is a stain in the background, or no walker
    min_move: float = 0.3  # heights: more than swaying on the spot
    growth_as_move: float = 3.0  # heights moved per relative change of height: a typical distance to the camera

    max_jump: float = 0.45  # heights from prediction to detection: farther is someone else
    max_speed: float = 3.0  # heights per second, a sprint: faster is the outline jumping
    velocity_smoothing_s: float = 0.25  # half a step, which evens out the sway
    merged_inertia: float = 4  # times that: someone else's outline pulls at a merged one
    shrinking_s: float = 1.0  # slow: once a pale head is outside the window, the network cannot find it again

    # Two detections are of one person if they stand on one line and overlap:
    same_line: float = 0.12  # heights between their centres: less than a body's width
    same_person_iou: float = 0.55
    same_person_share: float = 0.8  # of the smaller box

    far_apart: float = 1.0  # of two people's heights together: nothing of theirs can touch
    merged_share: float = 0.3  # of the smaller trunk that lies in the other: their masks cannot be told apart

    colour_every_s: float = 0.25  # clothes change slowly, and measuring them costs time
    colour_smoothing: float = 0.2  # weight of each measurement, so that one shadow counts for little
    colour_margin: float = 2.0  # times nearer its own colours than another's, to keep its number after a crossing
    unchecked_gap_s: float = 0.35  # undetected for longer, it may be someone else who comes out
    max_colour_change: float = 40.0  # levels, over the six means: shade and a turn change less
