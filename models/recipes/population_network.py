"""The population model: a small network, linear parts and a pretrained encoder, which give a cycle's features."""

import torch
from torch import nn
from torch.nn import functional

from gaitwatch.embedding.harmonics import CHANNELS
from gaitwatch.gait import canvas
from models.recipes import walks
from models.recipes.encoder import STAGES, Encoder
from models.recipes.linear_parts import PARTS, LinearPart
from models.recipes.training import convolution

FEATURES = 256
EMBEDDING = 64
BANDS, BAND_EMBEDDING = 7, 32
MIN_STRIDE_ACROSS = 0.25  # heights; with less, the view is too frontal for timing to be reliable
TYPICAL_PERIOD_S, TYPICAL_STRIDE = 1.1, 0.8
VIEW_UNIT_DEG, ELEVATION_UNIT_DEG = 45, 15
WHOLE_BODY_WEIGHT = 0.6  # against 1 for all the bands, and 1 for all the linear parts
ENCODER_STAGE_WEIGHT = 0.6
LAYOUT = {"whole": EMBEDDING, "bands": BANDS * BAND_EMBEDDING} | {name: part.components for name, part in PARTS.items()}
LAYOUT |= {f"encoder {name}": components for name, (_, components) in STAGES.items()}


class PopulationNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            convolution(CHANNELS + 1, 24, size=4, stride=2),
            convolution(24, 24),
            convolution(24, 48, stride=2),
            convolution(48, 48),
        )
        self.late = nn.Sequential(convolution(48, 64, stride=2), convolution(64, 64))
        # Each band of the body must name the person by itself, so that a coat or bag spoils only its own.
        self.band_features = convolution(48, 96, size=1)
        self.bands = nn.Conv1d(BANDS * 96 * 4, BANDS * BAND_EMBEDDING, 1, groups=BANDS)
        self.joint = nn.Sequential(nn.Linear(64 * 8 * 6, FEATURES, bias=False), nn.BatchNorm1d(FEATURES))
        self.timing = nn.Linear(3, FEATURES)
        self.refine = nn.Sequential(nn.ReLU(), nn.Linear(FEATURES, FEATURES), nn.BatchNorm1d(FEATURES), nn.ReLU())
        self.embedding = nn.Linear(FEATURES, EMBEDDING)
        self.traits = nn.ModuleList(nn.Linear(EMBEDDING, walks.WALK["traits"].shape[0]) for _ in walks.POPULATIONS)
        self.setting = nn.Linear(FEATURES, 4)
        self.register_buffer("height", torch.linspace(-1, 1, canvas.ROWS)[:, None])

    def forward(self, images: torch.Tensor, timing: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The whole body's embedding, the bands', and the setting: view, elevation, coat and bag."""
        images = torch.cat([images, self.height * images[:, :1]], dim=1)
        if self.training:
            images = images.contiguous(memory_format=torch.channels_last)
        known = (timing[:, 1:] > MIN_STRIDE_ACROSS).float()
        pace = (timing - torch.tensor([TYPICAL_PERIOD_S, TYPICAL_STRIDE])) * 6
        early = self.early(images)
        local = self.band_features(early)
        rows = local.amax(dim=3) + local.mean(dim=3)
        strips = torch.cat([rows[:, :, 2 * band : 2 * band + 4].flatten(1) for band in range(BANDS)], dim=1)
        bands = self.bands(strips[..., None]).reshape(-1, BANDS, BAND_EMBEDDING)
        joint = self.joint(self.late(early).flatten(1)) + self.timing(torch.cat([pace * known, known], dim=1))
        features = joint + self.refine(joint)
        return self.embedding(features), bands, self.setting(features)


class PopulationModel(nn.Module):
    """Gives the view in degrees, then the features.

    Each part is scaled to a fixed length, so one that a coat or bag has changed cannot outweigh the rest.
    """

    def __init__(self, network: PopulationNetwork) -> None:
        super().__init__()
        self.network = network
        self.parts = nn.ModuleList(LinearPart(part) for part in PARTS.values())
        self.encoder = Encoder()

    def forward(self, images: torch.Tensor, timing: torch.Tensor) -> torch.Tensor:
        whole, bands, setting = self.network(images, timing)
        features = [
            functional.normalize(whole) * WHOLE_BODY_WEIGHT,
            functional.normalize(bands, dim=2).flatten(1) / BANDS**0.5,
            *(functional.normalize(part(images)) / len(PARTS) ** 0.5 for part in self.parts),
            *(functional.normalize(stage) * ENCODER_STAGE_WEIGHT for stage in self.encoder(images)),
        ]
        return torch.cat([setting[:, :1] * VIEW_UNIT_DEG, *features], dim=1)
