"""Flesh and clothes on a skeleton, as convex pieces that any camera can draw."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.synthetic.population import Person
from gaitwatch.synthetic.skeleton import FORWARD, RIGHT, SIDE_SIGNS, UP, ArmJoints, Leg, Skeleton, across
from gaitwatch.synthetic.wardrobe import Bag, Outfit

_AROUND = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
_COS, _SIN = np.cos(_AROUND), np.sin(_AROUND)
# (height in radii, radius) of the rings that stand for a sphere
_LATITUDES = [(np.sin(angle), np.cos(angle)) for angle in np.radians([-75, -35, 0, 32, 58, 80])]


class Material(IntEnum):
    SKIN = 1
    HAIR = 2
    TOP = 3
    SLEEVE = 4
    FOREARM = 5
    LEFT_LEG = 6
    RIGHT_LEG = 7
    SHOE = 8
    BAG = 9


class Piece(NamedTuple):
    """The convex hull of `points`, which is (frames, points, 3)."""

    material: Material
    points: Floats


def dress(person: Person, outfit: Outfit, skeleton: Skeleton) -> list[Piece]:
    pieces = [*_trunk(person, outfit, skeleton), *_head(person, outfit, skeleton)]
    for material, leg in zip((Material.LEFT_LEG, Material.RIGHT_LEG), skeleton.legs, strict=True):
        pieces += _leg(person, outfit, leg, material)
    for arm in skeleton.arms:
        pieces += _arm(person, outfit, arm)
    if outfit.bag is not Bag.NONE:
        pieces.append(_bag(person, outfit, skeleton))
    return pieces


def _trunk(person: Person, outfit: Outfit, skeleton: Skeleton) -> Iterator[Piece]:
    girth, bulk = person.girth, outfit.top_bulk
    pelvis, waist, neck = skeleton.pelvis, skeleton.waist, skeleton.neck_base

    def section(centre: Floats, front: float, back: float, width: float, twist: float) -> Floats:
        sideways = across(skeleton.twist * twist)
        ahead = sideways[:, ::-1] * (1, 0, -1)
        middle = centre + ahead * (front - back) / 2
        return _ring(middle, ahead * ((front + back) / 2 + bulk), sideways * (width / 2 + bulk))

    def draped(own: float, hanging: float) -> float:
        return own + outfit.top_drape * max(hanging - own, 0)

    chest, back, seat = person.chest * girth, person.back * girth, person.seat * girth
    belly = draped(person.belly * girth**1.7, chest)
    hips, ribs = person.hip_width * girth**0.6, person.shoulder_width * 0.76 * girth**0.6
    hollow, waistline = draped(person.hollow_back * girth, (back + seat) / 2), draped(0.16 * girth, ribs)
    collar = person.neck_radius + outfit.collar - bulk
    seat_ring = section(pelvis, draped(0.056 * girth, belly), seat, hips, -0.5)
    yield from _tube(
        Material.TOP,
        [
            seat_ring,
            section(_between(pelvis, waist, 0.75), belly, hollow, waistline, 0),
            section(_between(waist, neck, 0.4), chest, back, ribs, 0.7),
            section(neck - person.shoulder_slope * UP, chest * 0.6, back * 0.9, person.shoulder_width * 0.9, 1),
            section(neck + (0.004 + outfit.collar) * UP, collar, collar + 0.006, 2.2 * collar, 0.5),
        ],
    )
    hems = []
    for leg in skeleton.legs:
        reach = max(outfit.hem, 0.03) / person.thigh
        radius = person.thigh_radius * girth**0.7 * (1.08 - 0.25 * reach) + bulk + outfit.hem_flare
        # Cloth follows the thigh only part of the way, and hangs straight for the rest.
        centre = _between(_between(leg.hip, leg.knee, reach), leg.hip - outfit.hem * UP, 0.2)
        hems.append(_ring(centre, radius * FORWARD, radius * RIGHT))
    yield _hull(Material.TOP if outfit.hem > 0 else Material.LEFT_LEG, [seat_ring, *hems])
    if outfit.hood:
        yield _ball(Material.TOP, neck - (0.035 + outfit.hood / 2) * FORWARD, UP, (outfit.hood, 0.042, 0.06))


def _head(person: Person, outfit: Outfit, skeleton: Skeleton) -> Iterator[Piece]:
    up, radius = skeleton.head_up, person.neck_radius * person.girth**0.5
    ahead = np.cross(up, RIGHT)
    depth, height, width = person.head_depth / 2, person.head_height / 2, person.head_width / 2
    yield from _limb(Material.SKIN, [skeleton.neck_base - 0.01 * UP, skeleton.skull_base], [radius, radius])
    centre = skeleton.skull_base + (height - 0.035) * up + 0.008 * ahead
    face = centre + 0.3 * depth * ahead - 0.15 * height * up
    yield _ball(Material.SKIN, face, up, (depth * 0.68, height * 0.88, width * 0.88))
    bulk = outfit.hair_bulk
    crown = centre + (0.25 * height + outfit.hat / 2) * up - 0.004 * ahead
    radii = (depth * 0.95 + bulk, height * 0.75 + bulk + outfit.hat / 2, width + bulk)
    yield _ball(Material.HAIR, crown, up, radii)
    if outfit.hair_length:
        root = centre - 0.4 * depth * ahead
        tip = root - (0.03 + outfit.hair_length) * UP - 0.3 * outfit.hair_length * FORWARD
        rings = [_ring(root, 0.042 * FORWARD, (width + bulk) * RIGHT), _ring(tip, 0.024 * FORWARD, width * RIGHT)]
        yield _hull(Material.HAIR, rings)


def _leg(person: Person, outfit: Outfit, leg: Leg, material: Material) -> Iterator[Piece]:
    scale, bulk = person.girth**0.7, outfit.trouser_bulk
    thigh, calf = person.thigh_radius * scale + bulk, person.calf_radius * scale + bulk
    shin = _between(leg.knee, leg.ankle, 0.33) - 0.004 * FORWARD
    joints = [leg.hip, _between(leg.hip, leg.knee, 0.35), leg.knee, shin, leg.ankle]
    yield from _limb(material, joints, [thigh * 1.05, thigh, calf, max(calf, outfit.cuff_radius), outfit.cuff_radius])
    up = np.cross(RIGHT, leg.ball - leg.heel) / (0.73 * person.foot)
    heel, ball, toe = (
        _ring(point + (height - outfit.sole) / 2 * up, (height + outfit.sole) / 2 * up, width * RIGHT)
        for point, height, width in ((leg.heel, 0.04, 0.02), (leg.ball, 0.03, 0.029), (leg.toe, 0.016, 0.018))
    )
    yield _hull(Material.SHOE, [heel, ball, _ring(leg.ankle + 0.008 * up, 0.024 * FORWARD, 0.021 * RIGHT)])
    yield _hull(Material.SHOE, [ball, toe])


def _arm(person: Person, outfit: Outfit, arm: ArmJoints) -> Iterator[Piece]:
    radius = person.arm_radius * person.girth**0.8 + 0.6 * outfit.top_bulk
    wrist = 0.016 + 0.5 * outfit.top_bulk
    upper, fore = _limb(Material.SLEEVE, [arm.shoulder, arm.elbow, arm.wrist], [radius * 1.1, radius * 0.92, wrist])
    cap = _ball(Material.SLEEVE, arm.shoulder, UP, (radius * 1.15, radius, radius * 1.05))
    yield _hull(Material.SLEEVE, [cap.points, upper.points])
    yield Piece(Material.FOREARM, fore.points)
    palm = _between(arm.wrist, arm.fingers, 0.55)
    yield from _limb(Material.SKIN, [arm.wrist, palm, arm.fingers], [0.015, 0.021, 0.009])


def _bag(person: Person, outfit: Outfit, skeleton: Skeleton) -> Piece:
    length, height, width = (size / 2 for size in outfit.bag_size)
    if outfit.bag is Bag.BACKPACK:
        back = person.back * person.girth + outfit.top_bulk + length - 0.012
        centre = _between(skeleton.waist, skeleton.neck_base, 0.25) - back * FORWARD
    elif outfit.bag is Bag.SHOULDER:
        centre = skeleton.pelvis + SIDE_SIGNS[outfit.bag_side] * (person.hip_width / 2 + width) * RIGHT
    else:
        centre = skeleton.arms[outfit.bag_side].fingers - (height - 0.02) * UP
    centre = centre + outfit.bag_shift[0] * FORWARD + outfit.bag_shift[1] * UP
    profile = ((-1, 0.8), (-0.6, 1), (0.5, 0.95), (1, 0.6))
    return _hull(
        Material.BAG,
        [_ring(centre + up * height * UP, size * length * FORWARD, size * width * RIGHT) for up, size in profile],
    )


def _limb(material: Material, joints: Sequence[Floats], radii: Sequence[float]) -> Iterator[Piece]:
    along = np.gradient(np.stack(joints), axis=0)
    ahead = along[..., [1, 0, 2]] * (-1, 1, 0)
    ahead /= np.linalg.norm(ahead, axis=-1, keepdims=True)
    sections = zip(joints, ahead, radii, strict=True)
    return _tube(material, [_ring(joint, radius * axis, 0.94 * radius * RIGHT) for joint, axis, radius in sections])


def _ball(material: Material, centre: Floats, up: Floats, radii: tuple[float, float, float]) -> Piece:
    ahead = up[..., [1, 0, 2]] * (1, -1, 0)
    depth, height, width = radii
    rings = [_ring(centre + y * height * up, r * depth * ahead, r * width * RIGHT) for y, r in _LATITUDES]
    return _hull(material, rings)


def _tube(material: Material, rings: Sequence[Floats]) -> Iterator[Piece]:
    return (_hull(material, pair) for pair in pairwise(rings))


def _hull(material: Material, rings: Sequence[Floats]) -> Piece:
    return Piece(material, np.concatenate(rings, axis=1))


def _ring(centre: Floats, first_axis: Floats, second_axis: Floats) -> Floats:
    return np.asarray(centre[:, None] + _COS * first_axis[..., None, :] + _SIN * second_axis[..., None, :])


def _between(start: Floats, end: Floats, share: float) -> Floats:
    return np.asarray(start + share * (end - start))
