"""`gaitwatch inspect`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from gaitwatch.cli.options import AsJson, Aspect, Clip, Fps, InputKind, Rotate, Speed
from gaitwatch.cli.output import print_fields
from gaitwatch.errors import InputError
from gaitwatch.inputs import Input


def inspect(
    clip: Clip,
    as_json: AsJson = False,
    masks: Annotated[Path | None, Option(file_okay=False, help="Write each frame's mask into this folder.")] = None,
    video: Annotated[Path | None, Option(dir_okay=False, help="Draw tracks and cycles into this .mp4.")] = None,
    kind: InputKind = Input.VIDEO,
    fps: Fps = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
) -> None:
    """Show the walks in a clip, and why anything was skipped. Needs no service."""
    from pydantic import BaseModel

    from gaitwatch.pipeline.drawing import Recorder
    from gaitwatch.pipeline.observation import Observation
    from gaitwatch.pipeline.recording import find_walks, read_frames
    from gaitwatch.runtime.processes import use_one_core
    from gaitwatch.schema.walks import NoticeReport, SkippedReport, WalkReport

    if video and (video.suffix.lower() not in (".mp4", ".mov", ".mkv") or (video.exists() and video.samefile(clip))):
        raise InputError("bad_output", "--video must name an .mp4, .mov or .mkv file other than the clip.")
    if masks and masks.exists() and masks.samefile(clip):
        raise InputError("bad_output", "--masks must name a folder other than the clip's own.")
    use_one_core()
    recorder = Recorder()
    found = find_walks(clip, kind, fps, recorder.record, aspect=aspect, speed=speed, rotate=rotate)
    if masks:
        recorder.write_masks(read_frames(clip, kind, fps, found.corrections), masks)
    if video:
        recorder.draw(read_frames(clip, kind, fps, found.corrections), found.walks, video)
    walks = [WalkReport.of(replace(Observation.of(walk), boxes=recorder.boxes(walk))) for walk in found.walks]
    skipped = [SkippedReport.of(each) for each in found.skipped]
    if as_json:
        notices = [NoticeReport.of(each, clip.name) for each in found.notices]
        parts: dict[str, Sequence[BaseModel]] = {"walks": walks, "skipped": skipped, "notices": notices}
        print(json.dumps({name: [each.model_dump() for each in part] for name, part in parts.items()}))
        return
    print(f"walks: {len(walks)}, skipped: {len(skipped)}")
    if walks:
        print_fields(walks, "track", "start_s", "end_s", "cycles", "cycle_s", "quality", "view_deg")
    if skipped:
        print_fields(skipped, "track", "start_s", "end_s", "reason", "advice")
    for notice in found.notices:
        print(notice.advice)
