"""Clothes that hide the body. A garment has its own size, hangs from what holds it up, and lags behind the limbs."""

from collections.abc import Iterator

import numpy as np

from gaitwatch.arrays import Floats, Labels
from gaitwatch.synthetic.figure import Material
from gaitwatch.synthetic.wardrobe import Bag, Outfit
from models.recipes.walkers.bodies import Body, of_kind

RING_POINTS = 12
_AROUND = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
RING = np.column_stack([np.cos(_AROUND), 0 * _AROUND, np.sin(_AROUND)])
BALL = [(np.sin(angle), np.cos(angle)) for angle in np.radians([-90, -55, -20, 20, 55, 90])]  # heights and radii
BOX = [(-1, 0), (-1, 0.8), (-0.6, 1), (0.5, 0.95), (1, 0.6), (1, 0)]
FLAT = np.array([1, 0, 1])
PELVIS, WAIST, CHEST, NECK, HEAD = range(5)
TRUNK_MATERIALS = [Material.LEFT_LEG, Material.TOP, Material.TOP, Material.SKIN, Material.SKIN]
LIMB_MATERIALS = [Material.SHOE, Material.SHOE, Material.SLEEVE, Material.FOREARM, Material.SKIN]
BONE_MATERIALS = np.concatenate(
    [TRUNK_MATERIALS, [Material.LEFT_LEG] * 2, LIMB_MATERIALS, [Material.RIGHT_LEG] * 2, LIMB_MATERIALS]
)
TAPER = 0.08  # by which hanging cloth closes in again, for each unit that it falls


def dressed(body: Body, outfit: Outfit, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The vertices moved out to the surface of the clothes, and the slack under each."""
    shift = _top(body, outfit, rng) + _hair(body, outfit, rng) + _shoes(body, outfit)
    seat = 0.048 + 2 * outfit.trouser_bulk
    knee = (seat + outfit.cuff_radius) / 2 - 0.004
    sleeve = 0.016 + outfit.top_bulk + rng.uniform(0, 0.014)
    cuff = sleeve * rng.uniform(0.6, 0.9)
    tubes = {"thigh": (seat, knee), "shank": (knee, outfit.cuff_radius)}
    tubes |= {"upper_arm": (sleeve, sleeve), "forearm": (sleeve, cuff)}
    for kind, radii in tubes.items():
        thickness = 0.002 + (0.6 * outfit.top_bulk if "arm" in kind else 0)
        for bone in of_kind(kind):
            shift += body.weights[:, bone, None] * _tube(body, bone, radii, thickness)
    slack = np.linalg.norm(shift, axis=1)
    waves = np.sin(body.vertices @ rng.normal(0, 30, (3, 4)) + rng.uniform(0, 6, 4)).sum(axis=1)
    return body.vertices + shift * (1 + 0.15 * waves[:, None]), slack


def materials(body: Body) -> Labels:
    """By vertex."""
    bones = body.weights.argmax(axis=1)
    return np.where((bones == HEAD) & (_scalp(body)[0] > 0.5), Material.HAIR, BONE_MATERIALS[bones])


def swing(body: Body, slack: Floats, rotations: Floats, earlier: Floats) -> Floats:
    """(frames, vertices), forwards: loose cloth trails its limb, and sags to the limb's lower side."""
    pitch, earlier_pitch = rotations[..., 1, 0], earlier[..., 1, 0]
    pull = np.tanh(5 * (earlier_pitch - pitch) - 1.5 * pitch)
    limbs = of_kind("thigh", "shank", "upper_arm", "forearm")
    return 0.7 * slack * (pull[:, limbs] @ body.weights[:, limbs].T)


def hem(body: Body, outfit: Outfit, clothed: Floats, posed: Floats, joints: Floats, rng: np.random.Generator) -> Floats:
    """(frames, rings, points, 3): a top's or skirt's lower part, which the legs push and which falls back late."""
    hip = body.joints[of_kind("thigh")[0], 1]
    inside = body.share("pelvis", "waist", "thigh", "shank") > 0.6
    rings, above = [], None
    late, wind = rng.uniform(0.3, 0.9), rng.normal(-0.04, 0.04)
    for height in np.linspace(hip + 0.075, hip - outfit.hem, 4):
        near = inside & (np.abs(clothed[:, 1] - height) < 0.03)
        centre = joints[:, PELVIS] + (0, height - body.joints[PELVIS, 1], 0)
        offsets = (posed[:, near] - centre[:, None]) * FLAT
        # The farthest point in each direction, which is on the convex hull.
        ring = np.take_along_axis(offsets, (offsets @ RING.T).argmax(axis=1)[..., None], axis=1)
        reach = np.sum(ring * RING, axis=2)
        wanted = reach
        if above is not None:
            drop = hip + 0.075 - height
            trailing = late * np.roll(reach, 2, axis=0) + (1 - late) * reach
            hanging = above - 0.012 * (1 - outfit.top_drape) + outfit.hem_flare / 3 + wind * drop * RING[:, 0] / 2
            wanted = np.maximum.reduce([reach + 0.6 * outfit.top_bulk, trailing, hanging])
        above = wanted
        rings.append(centre[:, None] + ring + (wanted - reach)[..., None] * RING)
    return np.stack(rings, axis=1)


def extras(body: Body, outfit: Outfit, clothed: Floats) -> Iterator[tuple[Material, int, Floats]]:
    """Hair, hood and bag: each a material, a bone, and the (rings, points, 3) that it carries."""
    head = clothed[body.share("head") > 0.7]
    nape = np.array([head[:, 0].min(), head[:, 1].max() - 0.07, 0])
    if length := outfit.hair_length:
        is_tied = length > 0.06 and round(1000 * length) % 3 == 0
        radii = (0.017, length / 2, 0.02) if is_tied else (0.034, 0.03 + length / 2, 0.05)
        offset = np.array([0.0 if is_tied else 0.022, 0.015 - length / 2, 0])
        yield Material.HAIR, HEAD, _solid(BALL, nape + offset, radii)
    if outfit.hood:
        centre = body.joints[NECK] - (0.035 + outfit.hood / 2, 0.005, 0)
        yield Material.TOP, CHEST, _solid(BALL, centre, (outfit.hood, 0.042, 0.06))
    if outfit.bag is not Bag.NONE:
        radii = np.array(outfit.bag_size) / 2
        bone, centre = _bag_place(body, outfit, clothed, radii)
        yield Material.BAG, bone, _solid(BOX, centre + np.array([*outfit.bag_shift, 0]), radii)


def _bag_place(body: Body, outfit: Outfit, clothed: Floats, radii: Floats) -> tuple[int, Floats]:
    if outfit.bag is Bag.BACKPACK:
        back = clothed[body.share("chest") > 0.7, 0].min()
        return CHEST, np.array([back - radii[0] + 0.015, body.joints[CHEST, 1] + 0.02, 0])
    if outfit.bag is Bag.SHOULDER:
        return WAIST, body.joints[PELVIS] + np.array([0, 0, (2 * outfit.bag_side - 1) * (0.1 + radii[2])])
    hand = of_kind("hand")[outfit.bag_side]
    return hand, body.joints[hand] - (0, 0.06 + radii[1], 0)


def _solid(profile: list[tuple[float, float]], centre: Floats, radii: Floats) -> Floats:
    return np.array([(radius * RING + (0, height, 0)) * radii + centre for height, radius in profile])


def _top(body: Body, outfit: Outfit, rng: np.random.Generator) -> Floats:
    share = body.share("pelvis", "waist", "chest")
    trunk = np.flatnonzero(share > 0.2)
    points = body.vertices[trunk]
    offsets = (points - (points[:, 0].mean(), 0, 0)) * FLAT
    outward = offsets * (1, 0, 0.5)  # the trunk is about twice as wide as deep
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-6
    own = np.sum(offsets * outward, axis=1)
    fall = points[:, 1] - points[:, 1, None]
    is_above = (fall >= 0) & (outward @ outward.T > 0.9)
    hanging = np.where(is_above, outward @ offsets.T - TAPER * fall, -1).max(axis=1)
    shoulder = body.joints[of_kind("upper_arm")[0], 1]
    below = np.clip((shoulder + 0.02 - points[:, 1]) / 0.08, 0, 1)
    cut = rng.uniform(0.05, 0.075)  # half of the garment's own depth
    wanted = np.maximum(hanging, cut * below)
    ease = (
        min(0.3 + outfit.top_drape, 1) * np.maximum(wanted - own, 0) + 0.002 + outfit.top_bulk * rng.uniform(0.7, 1.4)
    )
    ease *= np.clip((points[:, 1] - body.joints[PELVIS, 1] + 0.04) / 0.05, 0.1, 1)
    shift = np.zeros_like(body.vertices)
    shift[trunk] = (share[trunk] * ease)[:, None] * outward
    shift[trunk, 1] += share[trunk] * (1 - below) * (0.002 + rng.uniform(0.3, 1) * outfit.top_bulk)
    around = (body.vertices - body.joints[NECK]) * FLAT
    collar = np.exp(-(((body.vertices[:, 1] - body.joints[NECK, 1] - 0.01) / 0.025) ** 2)) * body.share("neck", "chest")
    return shift + (outfit.collar * collar)[:, None] * around / 0.045


def _tube(body: Body, bone: int, radii: tuple[float, float], thickness: float) -> Floats:
    top, bottom = body.joints[bone : bone + 2]
    offsets = (body.vertices - top) * FLAT
    own = np.linalg.norm(offsets, axis=1) + 1e-6
    along = (top[1] - body.vertices[:, 1]) / (top[1] - bottom[1])
    loose = np.maximum(np.interp(along, (0, 1), radii) - own, 0) * np.clip(along / 0.2, 0, 1)
    return offsets * ((loose + thickness) / own)[:, None]


def _scalp(body: Body) -> tuple[Floats, Floats]:
    """How far hair grows at each vertex, and its direction from the middle of the skull."""
    share = body.share("head")
    skull = body.vertices[share > 0.7]
    centre = np.array([(skull[:, 0].min() + skull[:, 0].max()) / 2 - 0.005, 0.945, 0])
    outward = body.vertices - centre
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    return share * np.clip(1.2 + 3 * (outward[:, 1] - 0.65 * outward[:, 0]), 0, 1), outward


def _hair(body: Body, outfit: Outfit, rng: np.random.Generator) -> Floats:
    scalp, outward = _scalp(body)
    style = np.random.default_rng(round(1e6 * outfit.hair_bulk))  # the same hair lies the same way
    lumps = np.sin(outward @ (style.normal(0, 2, (3, 3)) + rng.normal(0, 0.25, (3, 3))) + style.uniform(0, 6, 3))
    depth = (0.003 + 1.2 * outfit.hair_bulk) * (1 + 0.3 * lumps.sum(axis=1)) + outfit.hat * outward[:, 1].clip(0.3)
    return (scalp * depth)[:, None] * outward


def _shoes(body: Body, outfit: Outfit) -> Floats:
    shift = np.zeros_like(body.vertices)
    for bone in of_kind("foot"):
        share = body.weights[:, bone : bone + 2].sum(axis=1)
        centre = (body.joints[bone] + body.joints[bone + 1]) * (0.5, 0.3, 0.5) - (0.012, 0, 0)
        shift += share[:, None] * np.tanh((body.vertices - centre) / (0.04, 0.01, 0.02)) * (0.004 + outfit.sole / 2)
    return shift
