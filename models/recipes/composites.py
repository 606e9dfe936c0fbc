"""Training pictures for the silhouette network: rendered people in scenes with real cameras' faults."""

from dataclasses import replace

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.synthetic import textures
from gaitwatch.synthetic.camera import Camera, Figure, floor_shadow
from gaitwatch.synthetic.figure import Material
from gaitwatch.synthetic.population import Person
from gaitwatch.synthetic.wardrobe import Outfit
from gaitwatch.vision.window import COLUMNS, PERSON_ROWS, ROWS
from models.recipes.walkers import captured
from models.recipes.walkers.mesh import Mesh

OVERSAMPLING = 2
SHAPE = (ROWS * OVERSAMPLING, COLUMNS * OVERSAMPLING)
BANK_PX = 384
POSES = 6


class Compositor:
    """`framed` pictures always show a whole walker, well placed in the window, as the frames of a walk do."""

    def __init__(self, seed: int, framed: bool) -> None:
        self.framed = framed
        self.rng = rng = np.random.default_rng(seed)
        self.sceneries = [textures.scenery(rng, (BANK_PX, BANK_PX)) for _ in range(80)]
        self.grains = [textures.grain(rng, (BANK_PX, BANK_PX)) for _ in range(20)]
        self.blotches = [textures.noise(rng, (BANK_PX, BANK_PX), rng.uniform(10, 50)) for _ in range(20)]
        self.white = [rng.standard_normal((BANK_PX, BANK_PX), np.float32) for _ in range(4)]
        self.figures = [self._figure() for _ in range(250)]
        if framed:
            self.figures += [self._mesh(person) for person in captured.draw(rng, 500)]
        self.camouflage = 0.29 if framed else 0.2  # the share of clothes in the colour of what is behind them

    def sample(self) -> Image:
        """(8, ROWS, COLUMNS): frame YUV, background YUV, the central person, and all else that moves."""
        rng = self.rng
        empty = self._patch(self.sceneries)
        frame, background = empty.copy(), empty.copy()
        person, others = np.zeros((2, *SHAPE), np.uint8)
        tracked = self.framed or rng.random() < 0.8
        camera = self._camera(tracked)
        kind = 0 if self.framed else rng.random()

        if kind < 0.84:
            company = [
                self._beside(camera, tracked)
                for _ in range(rng.choice(3, p=[0.85, 0.13, 0.02] if self.framed else [0.68, 0.26, 0.06]))
            ]
            palette = self._palette(empty)
            for viewpoint in sorted([camera, *company], key=lambda each: each.centre_px[1] + each.stature_px / 2):
                if viewpoint is camera:
                    person = self._add_person(frame, camera, palette)
                else:
                    others |= self._add_person(frame, viewpoint, self._palette(empty))
            if rng.random() < 0.15:
                self._add_ghost(background, self._beside(camera, True, nearest=0.0), palette)
        elif kind < 0.89:
            self._add_ghost(background, camera, self._palette(empty))
        elif kind < 0.95:
            for _ in range(rng.integers(1, 3)):
                others |= self._add_object(frame if rng.random() < 0.8 else background, central=True)
            others &= np.where(frame[..., 0] != empty[..., 0], 255, 0).astype(np.uint8)
        elif kind < 0.98:
            self._darken(frame, self._outline(*self._pose(), camera), rng.uniform(2, 14))
        if rng.random() < 0.06:
            self._add_object(background, central=False)
        self._add_occluders(frame, background, person, others)

        planes = np.concatenate([self._film(frame, background), _shrink(np.dstack([person, others]))], axis=2)
        self._cut_at_frame_edge(planes)
        return np.ascontiguousarray(planes.transpose(2, 0, 1))

    def _figure(self) -> Figure:
        rng = self.rng
        person = Person.draw(rng).at_pace(rng.uniform(0.6, 1.45))
        kind = 1 if self.framed else rng.random()
        if kind < 0.07:
            person = replace(person, stride=rng.uniform(0, 0.3), step_width=rng.uniform(0.05, 0.2))
        elif kind < 0.11:
            person = replace(person, stride=rng.uniform(0, 0.6), lean=rng.uniform(5, 50), arm_offset=30)
        elif kind < 0.15:
            person = replace(person, arm_out=rng.uniform(5, 45), arm_offset=rng.uniform(0, 90), elbow_bend=70)
        elif kind < 0.18:
            person = replace(person, stride=1.3, knee_offset=18, elbow_bend=85, lean=9)
        times = np.arange(POSES) / POSES * person.cycle_s
        figure = Figure.walking(person, Outfit.draw(rng).for_any_day(rng), times, self._heading(), rng.random())
        centred = figure.points - figure.points[:, :48].mean(axis=1, keepdims=True) * (1, 0, 1)
        return replace(figure, points=centred)

    def _mesh(self, person: captured.CapturedWalker) -> Mesh:
        rng = self.rng
        outfit = person.outfit.for_any_day(rng)
        if rng.random() < 0.1:
            outfit = outfit.with_overcoat(rng)
        today = person.on_a_day(rng.uniform(0.7, 1.3), outfit, rng)
        mesh = Mesh.walking(*today, np.arange(2 * POSES) / (2 * POSES) + rng.random(), self._heading(), rng)
        points = mesh.points[::2]
        trunk = points[:, np.flatnonzero(person.body.share("waist", "chest") > 0.5)]
        return replace(mesh, points=points - trunk.mean(axis=1, keepdims=True) * (1, 0, 1))

    def _heading(self) -> float:
        rng = self.rng
        return rng.uniform(0, 360) if rng.random() < 0.6 else rng.choice([0, 180]) + 12 * rng.normal()

    def _pose(self) -> tuple[Figure, Floats]:
        figure = self.figures[self.rng.integers(len(self.figures))]
        return figure, figure.points[self.rng.integers(POSES)]

    def _camera(self, tracked: bool) -> Camera:
        """A tracked person fills the window as planned; a first guess from a motion blob may be far off."""
        rng = self.rng
        # With less spread the network learns to fill the window, and grows into shadows and neighbours.
        scale = np.exp(rng.normal(-0.03, rng.choice([0.05, 0.15])) if tracked else rng.uniform(-0.65, 0.7))
        if self.framed:
            scale = np.exp(rng.normal(-0.03, 0.05))
        elevation = rng.uniform(-3, 12) if rng.random() < 0.6 else rng.uniform(10, 40)
        stature = PERSON_ROWS * OVERSAMPLING * scale / np.cos(np.radians(elevation)) ** 0.7
        spread = (7, 4 + 70 * abs(scale - 1)) if tracked else (17, 10 + 45 * abs(scale - 1))
        x, y = np.array(SHAPE[::-1]) / 2 + rng.normal(size=2) * (4 if self.framed else spread)
        return Camera(rng.uniform(2, 10), elevation, stature, (x, y))

    def _beside(self, camera: Camera, tracked: bool, nearest: float = 0.15) -> Camera:
        rng = self.rng
        gap = rng.uniform(nearest if tracked else 0.35, 0.6) * camera.stature_px
        off_centre = camera.centre_px[0] - SHAPE[1] / 2
        x = SHAPE[1] / 2 + rng.choice([-1, 1]) * (gap + abs(off_centre) * (nearest > 0))
        y = camera.centre_px[1] + camera.stature_px * rng.normal(0, 0.04 + camera.elevation_deg / 90)
        if rng.random() < 0.3:  # in line with the person, and farther from the window's middle
            x = camera.centre_px[0] + rng.normal(0, 0.13) * camera.stature_px
            y = SHAPE[0] / 2 + rng.choice([-1, 1]) * rng.uniform(0.4, 1) * camera.stature_px
            y += np.sign(y - SHAPE[0] / 2) * abs(camera.centre_px[1] - SHAPE[0] / 2)
        return replace(camera, centre_px=(x, y), stature_px=camera.stature_px * rng.uniform(0.8, 1.15))

    def _palette(self, scene: Floats) -> Floats:
        rng = self.rng

        def cloth(row: float) -> Floats:
            behind = scene[int(row * SHAPE[0]), SHAPE[1] // 4 : -SHAPE[1] // 4].mean(axis=0)
            kind = rng.random()
            if kind < self.camouflage:
                return np.asarray(behind + rng.normal(size=3) * (45 * self.camouflage, 3, 3))
            if kind < self.camouflage + 0.1:  # the hue of a shadow on this background
                return np.array([behind[0] * rng.uniform(0.4, 0.9), *behind[1:]])
            return textures.colour(rng, rng.uniform(8, 60) if kind < 0.6 else None)

        skin = np.array([rng.uniform(50, 215), 128 - rng.uniform(4, 18), 128 + rng.uniform(5, 22)])
        if rng.random() < self.camouflage + 0.1:
            skin[0] = scene[SHAPE[0] // 8, SHAPE[1] // 2, 0] + rng.normal(0, 12)
        top, legs = cloth(0.35), cloth(0.7)
        sleeve = top * (rng.uniform(0.88, 1.12), 1, 1) if rng.random() < 0.85 else cloth(0.35)
        palette = np.zeros((256, 3), np.float32)
        for material, paint in {
            Material.SKIN: skin,
            Material.HAIR: textures.colour(rng, rng.uniform(8, 70)) if rng.random() < 0.7 else cloth(0.12),
            Material.TOP: top,
            Material.SLEEVE: sleeve,
            Material.FOREARM: skin if rng.random() < 0.25 else sleeve,
            Material.LEFT_LEG: legs,
            Material.RIGHT_LEG: legs * (rng.uniform(0.8, 1.2), 1, 1),
            Material.SHOE: cloth(0.9),
            Material.BAG: cloth(0.4),
        }.items():
            palette[material] = paint
        return palette

    def _add_person(self, scene: Floats, camera: Camera, palette: Floats) -> Image:
        rng = self.rng
        figure, points = self._pose()
        materials = np.zeros(SHAPE, np.uint8)
        figure.paint_materials(materials, camera.project(points))
        if rng.random() < 0.7:  # cloth is never as straight as a convex hull
            grid = np.indices(SHAPE, dtype=np.float32)[::-1]
            wobble = [axis + rng.uniform(0.3, 1.1) * self._patch(self.blotches) for axis in grid]
            materials = cv2.remap(materials, wobble[0], wobble[1], cv2.INTER_NEAREST)
        mask = above(materials, 0)
        self._add_shadows(scene, figure, points, camera, mask)

        paint = cv2.LUT(cv2.merge([materials] * 3), palette[None])
        roundness = cv2.blur(mask, (9, 9)).astype(np.float32) / 255
        light = np.roll(roundness, tuple(rng.integers(-4, 5, 2)), axis=(0, 1)) - 0.8
        folds = rng.uniform(0.01, 0.13) * self._patch(self.blotches) + rng.uniform(0, 0.09) * self._patch(self.grains)
        paint[..., 0] *= 1 + rng.uniform(-0.3, 0.7) * light + folds
        if rng.random() < 0.3:
            printed = (materials == Material.TOP) | (materials == Material.BAG) | (materials == Material.SLEEVE)
            stripes = np.sin(np.arange(SHAPE[0]) * rng.uniform(0.05, 0.8) + rng.uniform(0, 6))[:, None] > 0.6
            pattern = stripes if rng.random() < 0.4 else self._patch(self.blotches) > rng.uniform(0.2, 1.3)
            paint[printed & pattern] = textures.colour(rng)
        if rng.random() < 0.25:
            self._add_reflection(scene, figure, points, camera, palette[Material.LEFT_LEG])
        smear = (int(rng.choice([1, 1, 3, 5])), 1)
        cover = cv2.blur(mask, smear).astype(np.float32) / 255
        scene *= cv2.merge([1 - cover] * 3)
        scene += cv2.blur(cv2.bitwise_and(paint, paint, mask=mask), smear)
        return mask

    def _add_shadows(self, scene: Floats, figure: Figure, points: Floats, camera: Camera, mask: Image) -> None:
        rng = self.rng
        for _ in range(rng.choice(3, p=[0.3, 0.55, 0.15])):
            cast = floor_shadow(points, *rng.normal(size=2).clip(-1.6, 1.6) * rng.choice([0.15, 0.8]))
            self._darken(scene, self._outline(figure, cast, camera), rng.choice([0.7, 2, 5]))
        for _ in range(rng.choice(3, p=[0.65, 0.27, 0.08])):
            scale = rng.uniform(0.8, 1.15)
            x, y = np.array(SHAPE[::-1]) / 2 * (1 - scale) + rng.normal((0, 4), (26, 10))
            on_wall = cv2.warpAffine(mask, np.array([[scale, 0, x], [0, scale, y]]), SHAPE[::-1])
            self._darken(scene, on_wall, np.exp(rng.uniform(0.5, 2.7)))

    def _add_reflection(self, scene: Floats, figure: Figure, points: Floats, camera: Camera, colour: Floats) -> None:
        """The legs again, upside down in a polished floor."""
        rng = self.rng
        blur = (int(rng.integers(2, 9)), int(rng.integers(4, 18)))
        mirrored = cv2.blur(self._outline(figure, points * (1, -1, 1), camera), blur) * np.float32(1 / 255)
        scene += cv2.merge([mirrored * rng.uniform(0.15, 0.65)] * 3) * (colour * (rng.uniform(0.3, 1), 1, 1) - scene)

    def _outline(self, figure: Figure, points: Floats, camera: Camera) -> Image:
        outline = np.zeros(SHAPE, np.uint8)
        figure.paint_mask(outline, camera.project(points).clip(-2000, 2000))
        return outline

    def _darken(self, scene: Floats, shape: Image, softness_px: float) -> None:
        size = (int(softness_px * 2.4) + 1,) * 2
        depth = self.rng.uniform(0.08, 0.65 if softness_px < 3 else 0.5) / 255
        shade = cv2.blur(cv2.blur(shape.astype(np.float32), size), size) * depth
        neutral = np.array([0, 128 + self.rng.uniform(0, 8), 128 - self.rng.uniform(0, 5)], np.float32)
        scene += cv2.merge([shade] * 3) * (neutral - scene)

    def _add_ghost(self, background: Floats, camera: Camera, palette: Floats) -> None:
        """Someone who was there while the background was learned, whole or as a stain."""
        haunted = background.copy()
        self._add_person(haunted, camera, palette)
        strength = np.full(SHAPE, min(self.rng.uniform(0.15, 1.6), 1), np.float32)
        if self.rng.random() < 0.4:
            strength *= self._patch(self.blotches) > 0
        background += strength[..., None] * (haunted - background)

    def _add_object(self, scene: Floats, central: bool) -> Image:
        """A vehicle, door, box or branch."""
        rng = self.rng
        centre = np.array(SHAPE[::-1]) * (rng.normal(0.5, 0.12, 2) if central else rng.random(2))
        size = rng.uniform((35, 25), (320, 190)) if central else rng.uniform(8, 60, 2)
        corners = cv2.boxPoints((tuple(centre), tuple(size), rng.normal(0, 15)))
        corners = np.concatenate([corners, corners]) + rng.normal(size=(8, 2)) * size * rng.uniform(0, 0.15)
        mask = np.zeros(SHAPE, np.uint8)
        cv2.fillConvexPoly(mask, cv2.convexHull(corners.astype(np.int32)), 255)
        if rng.random() < 0.25:
            mask[self._patch(self.grains) < 0.3] = 0
        cv2.copyTo(self._patch(self.sceneries), mask, scene)
        return mask

    def _add_occluders(self, frame: Floats, background: Floats, person: Image, others: Image) -> None:
        """The outline carries on behind a post, and ends at anything wider."""
        rng, kind = self.rng, self.rng.random()
        if kind > (0.04 if self.framed else 0.14):
            return
        mask = np.zeros(SHAPE, np.uint8)
        x, y = int(rng.integers(SHAPE[1])), int(rng.integers(SHAPE[0] // 2, SHAPE[0]))
        if kind < 0.08:
            upright = rng.random() < 0.7
            ends = ((x, 0), (x + int(rng.integers(-9, 9)), SHAPE[0])) if upright else ((0, y), (SHAPE[1], y - 9))
            cv2.line(mask, *ends, 255, int(rng.integers(2, 13)))
        else:
            mask[(np.s_[y:], np.s_[:, : x // 2], np.s_[y:, x:])[rng.integers(3)]] = 255
            person &= ~mask
            others &= ~mask
        surface = self._patch(self.sceneries)
        for scene in (frame, background):
            cv2.copyTo(surface, mask, scene)

    def _film(self, frame: Floats, background: Floats) -> Image:
        """Both pictures through one lens, sensor and encoder; the background is older and steadier."""
        rng = self.rng
        if rng.random() < 0.55:
            drift = rng.normal(size=(2, 3)) * rng.choice([0.4, 1.0, 2.5]) * (0.003, 0.003, 1) + np.eye(2, 3)
            background = cv2.warpAffine(background, drift, SHAPE[::-1], borderMode=cv2.BORDER_REFLECT)
        if rng.random() < 0.3:
            background = cv2.GaussianBlur(background, (0, 0), rng.uniform(0.6, 2.5))
        exposure = rng.choice([0.005, 0.02, 0.07])
        background[..., 0] *= 1 + exposure * (rng.normal() + 0.4 * self._patch(self.blotches))

        detail = 1.0 if rng.random() < 0.45 else rng.uniform(0.35, 1)
        sensor = (int(COLUMNS * detail), int(ROWS * detail))
        softness, halo = rng.uniform(0.3, 0.9), rng.uniform(0, 1.5) * (rng.random() < 0.5)
        gain = rng.uniform(0.25, 1) if rng.random() < 0.2 else rng.uniform(1, 1.25)
        speckle, grey, quality = np.exp(rng.uniform(-1, 1.7)), rng.random() < 0.45, int(rng.integers(45, 130))
        filmed = []
        for picture, unsteadiness in ((frame, 1.0), (background, rng.uniform(0.3, 1))):
            luma, *chroma = cv2.split(cv2.resize(_shrink(picture), sensor, interpolation=cv2.INTER_AREA))
            luma = cv2.GaussianBlur(luma, (3, 3), softness) * gain
            luma += halo * (luma - cv2.GaussianBlur(luma, (5, 5), 1.2))
            luma += speckle * unsteadiness * self._patch(self.white)[: sensor[1], : sensor[0]]
            planes = [luma.clip(0, 255).astype(np.uint8)]
            if quality < 100:
                encoded = cv2.imencode(".jpg", planes[0], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
                planes = [np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))]
            for plane in chroma:
                plane = plane + 1.5 * speckle * self._patch(self.white)[: sensor[1], : sensor[0]] - 128
                tint = cv2.blur(plane, (3, 3)) * gain + 15 * exposure * rng.normal()
                planes.append((tint * (not grey) + 128.5).clip(0, 255).astype(np.uint8))
            filmed += planes
        return np.dstack([cv2.resize(plane, (COLUMNS, ROWS)) for plane in filmed])

    def _cut_at_frame_edge(self, planes: Image) -> None:
        rng = self.rng
        rows, columns = rng.integers(1, ROWS * 0.8), rng.integers(1, COLUMNS * 0.6)
        if self.framed:
            rows, columns = rng.integers(1, (7, 14))
        elif rng.random() < 0.4:
            rows = rng.integers(1, 10)
        for outside in (np.s_[:rows], np.s_[-rows:], np.s_[:, :columns], np.s_[:, -columns:]):
            if rng.random() < 0.07:
                planes[outside] = 0

    def _patch(self, bank: list[Floats]) -> Floats:
        choice, top, left = self.rng.integers((len(bank), BANK_PX - SHAPE[0], BANK_PX - SHAPE[1]))
        return bank[choice][top : top + SHAPE[0], left : left + SHAPE[1]]


def _shrink(picture: Floats) -> Floats:
    return cv2.resize(picture, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
