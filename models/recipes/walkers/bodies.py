"""Bodies: the surface of the Anny mesh, with the proportions of one person of the ANSUR II survey."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gaitwatch.arrays import Floats, Labels

# Each bone: its parent, and the bones of Anny's CMU rig that it stands for. It turns about the first one's head.
TRUNK = {
    "pelvis": (None, "Hips LHipJoint RHipJoint"),
    "waist": ("pelvis", "LowerBack"),
    "chest": ("waist", "Spine Spine1 LeftShoulder RightShoulder"),
    "neck": ("chest", "Neck Neck1"),
    "head": ("neck", "Head"),
}
LIMB = {
    "thigh": ("pelvis", "{side}UpLeg"),
    "shank": ("thigh", "{side}Leg"),
    "foot": ("shank", "{side}Foot"),
    "toes": ("foot", "{side}ToeBase"),
    "upper_arm": ("chest", "{side}Arm"),
    "forearm": ("upper_arm", "{side}ForeArm"),
    "hand": ("forearm", "{side}Hand {side[0]}Thumb {side}FingerBase {side}HandFinger1"),
}
BONES = [*TRUNK, *LIMB, *LIMB]  # the left limbs, then the right
# The measurements that scale each bone forwards, along and sideways.
MEASURES = {
    "pelvis": ("buttockdepth", "trunk", "hipbreadth"),
    "waist": ("waistdepth", "trunk", "waistbreadth"),
    "chest": ("chestdepth", "trunk", "biacromialbreadth"),
    "neck": ("neckcircumference", "neck", "neckcircumference"),
    "head": ("headlength", "head", "headbreadth"),
    "thigh": ("thighcircumference", "thigh", "thighcircumference"),
    "shank": ("calfcircumference", "lateralfemoralepicondyleheight", "calfcircumference"),
    "foot": ("footlength", "stature", "footbreadthhorizontal"),
    "toes": ("footlength", "stature", "footbreadthhorizontal"),
    "upper_arm": ("bicepscircumferenceflexed", "acromionradialelength", "bicepscircumferenceflexed"),
    "forearm": ("forearmcircumferenceflexed", "radialestylionlength", "forearmcircumferenceflexed"),
    "hand": ("handbreadth", "handlength", "handbreadth"),
}
RELAXED_HAND = np.diag([0.65, 0.8, 1.0])  # Anny's fingers are spread
REST = ("rest_vertices", "rest_bone_heads")
CHILDREN, OLD = 0.06, 0.1  # shares of the population
LOCAL_SPREAD = 0.3  # of Anny's local changes, which run from −1 to 1
LOCAL_PARTS = ("head-", "neck-", "forehead-", "chin-", "buttocks-", "stomach-", "torso-", "hip-", "leg-", "breast-")


def of_kind(*kinds: str) -> list[int]:
    return [index for index, name in enumerate(BONES) if name in kinds]


def parent_of(bone: int) -> int | None:
    parent = (TRUNK | LIMB)[BONES[bone]][0]
    return None if parent is None else max(index for index in of_kind(parent) if index < bone)


PARENTS = [parent_of(bone) for bone in range(len(BONES))]


@dataclass(frozen=True)
class Body:
    """Standing on the floor with limbs straight down, 1 high."""

    vertices: Floats
    joints: Floats  # (bones, 3)
    weights: Floats  # (vertices, bones)
    faces: Labels
    age_years: float

    def part(self, vertices: Labels) -> "Body":
        return replace(self, vertices=self.vertices[vertices], weights=self.weights[vertices])

    def share(self, *kinds: str) -> Floats:
        """How far each vertex belongs to these bones."""
        return self.weights[:, of_kind(*kinds)].sum(axis=1)

    def posed(self, vertices: Floats, rotations: Floats) -> tuple[Floats, Floats]:
        """(frames, vertices, 3) and (frames, bones, 3), for the bones' (frames, bones, 3, 3) about the pelvis."""
        return skinned(vertices, self.joints, self.weights, rotations)


def skinned(vertices: Floats, joints: Floats, weights: Floats, linear: Floats) -> tuple[Floats, Floats]:
    """Linear blend skinning."""
    moved = np.tile(joints, (len(linear), 1, 1))
    for bone, parent in list(enumerate(PARENTS))[1:]:
        moved[:, bone] = moved[:, parent] + linear[:, parent] @ (joints[bone] - joints[parent])
    shifts = moved - np.einsum("fbij,bj->fbi", linear, joints)
    affine = np.concatenate([linear, shifts[..., None]], axis=3).transpose(1, 3, 0, 2).astype(np.float32)
    blended = weights[..., None] * np.column_stack([vertices, np.ones(len(vertices))])[:, None].astype(np.float32)
    points = blended.reshape(len(vertices), -1) @ affine.reshape(4 * len(joints), -1)
    return points.reshape(len(vertices), -1, 3).transpose(1, 0, 2), moved


class BodyModel:
    def __init__(self, survey: Path) -> None:
        import anny  # slow

        self._mesh = anny.Anny("cmu_mb", "notoes_collapse10pc", "default", phenotypes="all", skinning_method="lbs")
        sided = (names.format(side=side) for side in ("Left", "Right") for _, names in LIMB.values())
        groups = [names.split() for names in (*(names for _, names in TRUNK.values()), *sided)]
        indices = [[self._mesh.bone_labels.index(name) for name in group] for group in groups]
        dense = self._mesh.dense_vertex_bone_weights.numpy()
        self._weights = np.column_stack([dense[:, each].sum(axis=1) for each in indices]).astype(np.float32)
        self._heads = [each[0] for each in indices]
        self._is_male, self._scales = _survey(survey)

    def draw(self, rng: np.random.Generator, count: int) -> list[Body]:
        import torch

        rows = rng.integers(len(self._scales), size=count)
        kind = rng.random(count)
        ages = np.select([kind < CHILDREN, kind > 1 - OLD], rng.uniform((7, 60), (15, 85), (count, 2)).T, 25)
        ancestry = rng.dirichlet([0.5] * 3, count).T
        phenotypes = {
            "gender": np.abs(rng.uniform(0, 0.25, count) - ~self._is_male[rows]),
            "age": np.interp(ages, (1, 11, 25, 90), (0, 1 / 3, 2 / 3, 1)),
            "muscle": rng.uniform(0.2, 0.7, count),
            "weight": rng.uniform(0.35, 0.8, count),
            "height": rng.uniform(0.4, 0.55, count),
            "cupsize": rng.uniform(0.3, 0.7, count),
        } | dict(zip(("african", "asian", "caucasian"), ancestry, strict=True))
        steps: dict[str, Floats] = {}  # left and right change alike
        changes = {
            name: steps.setdefault(name.removeprefix("l-").removeprefix("r-"), rng.normal(0, LOCAL_SPREAD, count))
            for name in self._mesh.local_change_labels
            if any(part in name for part in LOCAL_PARTS) and "-trans-" not in name and "-scale-" not in name
        }
        with torch.no_grad():
            tensors = [{name: torch.tensor(each) for name, each in given.items()} for given in (phenotypes, changes)]
            rest = self._mesh(phenotype_kwargs=tensors[0], local_changes_kwargs=tensors[1])
        vertices, heads = (rest[name].numpy()[..., [1, 2, 0]] * (-1, 1, -1) for name in REST)
        return [self._upright(*each) for each in zip(vertices, heads[:, self._heads], rows, ages, strict=True)]

    def _upright(self, vertices: Floats, joints: Floats, row: int, age_years: float) -> Body:
        linear = np.tile(np.eye(3), (len(BONES), 1, 1))
        for bone in of_kind("thigh", "shank", "upper_arm", "forearm"):
            up = joints[bone] - joints[bone + 1]
            up /= np.linalg.norm(up)
            forward = np.cross(up, (0, 0, 1))
            forward /= np.linalg.norm(forward)
            linear[bone] = forward, up, np.cross(forward, up)
        linear[of_kind("hand")] = RELAXED_HAND @ linear[of_kind("forearm")]
        (vertices,), (joints,) = skinned(
            vertices, joints, self._weights, (self._scales[row, :, :, None] * linear)[None]
        )
        floor, top = vertices[:, 1].min(), vertices[:, 1].max()
        vertices, joints = ((each - (0, floor, 0)) / (top - floor) for each in (vertices, joints))
        return Body(vertices, joints, self._weights, self._mesh.faces.numpy(), age_years)


def _survey(path: Path) -> tuple[Floats, Floats]:
    """Who is male, and (people, bones, 3): each one's proportions over the median of their sex."""
    with path.open(newline="") as file:
        names, *rows = csv.reader(file)
    is_male = np.array([row[0] == "Male" for row in rows])
    sizes = dict(zip(names[1:], np.array([row[1:] for row in rows], float).T, strict=True))
    sizes["thigh"] = sizes["trochanterionheight"] - sizes["lateralfemoralepicondyleheight"]
    sizes["trunk"] = sizes["acromialheight"] - sizes["trochanterionheight"]
    sizes["neck"] = sizes["stature"] - sizes["tragiontopofhead"] - sizes["acromialheight"]
    sizes["head"] = sizes["tragiontopofhead"] + sizes["mentonsellionlength"]
    ratios = np.array([[sizes[name] / sizes["stature"] for name in MEASURES[bone]] for bone in BONES]).transpose(
        2, 0, 1
    )
    for sex in (is_male, ~is_male):
        ratios[sex] /= np.median(ratios[sex], axis=0)
    return is_male, ratios
