"""Video with no usable background, in which the pose network cuts people out."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import MIN_CHANGE_LEVELS, noise_threshold
from gaitwatch.vision.camera_motion import CameraMotion
from gaitwatch.vision.pose import Pose, estimate_pose
from gaitwatch.vision.sampling import resample
from gaitwatch.vision.scene import Segmentation, crop_yuv
from gaitwatch.vision.thumbnail import thumbnail
from gaitwatch.vision.window import Position, Window

MIN_PRESENCE = 0.5
STILL_TRAVEL = 0.02  # of the picture in a second: a walker's own is 20 times that, so their stride can be trusted
MAX_ZOOM = 1e4  # of `to_world`, which then starts afresh: a camera that drives forwards zooms without end
SLACK_KERNEL = np.ones((3, 3), np.uint8)  # parallax and resampling move an edge by a pixel


class PoseScene:
    """Keeps only the previous frame. What moves is what differs from that, once the camera's motion is taken out."""

    def __init__(self) -> None:
        self.to_world = np.eye(3)  # from the present frame to the first, by the steps that could be measured
        self._camera = CameraMotion()
        self._previous: Image | None = None

    def show(self, frame: Frame) -> None:
        self._frame = frame

    def is_shaking(self) -> bool:
        return True

    def camera_moves(self) -> bool:
        return self._camera.travel() > STILL_TRAVEL

    def camera_is_still(self) -> bool:
        return self._camera.is_measured and not self.camera_moves()

    def motion(self, people: Image) -> Image:
        seen = thumbnail(self._frame.luma)
        previous, self._previous = self._previous, seen
        self._camera.add(self._frame.time_s, seen, people)
        if previous is None:
            return np.zeros_like(seen)
        if self._camera.step is not None:
            back = np.linalg.inv(self._camera.step)
            previous = resample(previous, back, seen.shape[::-1], cv2.BORDER_REPLICATE)
            self._place(back, seen)
        if not self.camera_moves():
            change = cv2.absdiff(seen, previous)
            return above(change, max(MIN_CHANGE_LEVELS, noise_threshold(change)))
        brighter = cv2.subtract(seen, cv2.dilate(previous, SLACK_KERNEL))
        darker = cv2.subtract(cv2.erode(previous, SLACK_KERNEL), seen)
        return above(cv2.max(brighter, darker), MIN_CHANGE_LEVELS)

    def _place(self, back: Floats, seen: Image) -> None:
        """`back` maps the thumbnail `seen` to the one before it."""
        scale = np.array([*np.divide(self._frame.size, seen.shape[::-1]), 1])
        self.to_world = self.to_world @ (scale[:, None] * back / scale)
        if not 1 / MAX_ZOOM < np.hypot(*self.to_world[0, :2]) < MAX_ZOOM:
            self.to_world = np.eye(3)

    def pose_at(self, position: Position) -> Pose:
        return estimate_pose(self._frame, position)

    def segment(self, positions: Sequence[Position]) -> list[Segmentation]:
        return [self.segmentation(self.pose_at(position), position) for position in positions]

    def segmentation(self, pose: Pose, position: Position) -> Segmentation:
        window = Window.around(position)
        picture = self.crop(window)
        nobody = np.zeros_like(picture[0])
        # The network imagines the rest of a body beyond the frame's edge.
        person = pose.mask_in(window) * (picture[1] > 0) if pose.presence >= MIN_PRESENCE else nobody
        return Segmentation(window, person, nobody, picture)

    def crop(self, window: Window) -> Image:
        """The frame's planes alone."""
        return np.array(crop_yuv(self._frame.planes, window.to_frame(), window.size))

    def learn(self, motion: Image, people: Image) -> None:
        """There is no background."""
