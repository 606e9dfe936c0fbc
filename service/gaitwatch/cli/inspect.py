"""`gaitwatch inspect`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from gaitwatch.cli.options import AsJson, Clip, Fps, InputKind
from gaitwatch.cli.output import print_fields
from gaitwatch.errors import InputError
from gaitwatch.inputs import DEFAULT_FPS, Input


def inspect(
    clip: Clip,
    as_json: AsJson = False,
    masks: Annotated[Path | None, Option(file_okay=False, help="Write each frame's mask into this folder.")] = None,
    video: Annotated[Path | None, Option(dir_okay=False, help="Draw tracks and cycles into this .mp4.")] = None,
    kind: InputKind = Input.VIDEO,
    fps: Fps = DEFAULT_FPS,
) -> None:
    """Show the walks in a clip, and why anything was skipped. Needs no service."""
    from gaitwatch.pipeline.drawing import Recorder
    from gaitwatch.pipeline.observation import Observation
    from gaitwatch.pipeline.recording import find_walks, read_frames
    from gaitwatch.runtime.processes import use_one_core
    from gaitwatch.schema.walks import SkippedReport, WalkReport

    if video and (video.suffix.lower() not in (".mp4", ".mov", ".mkv") or (video.exists() and video.samefile(clip))):
        raise InputError("bad_output", "--video must name an .mp4, .mov or .mkv file other than the clip.")
    if masks and masks.exists() and masks.samefile(clip):
        raise InputError("bad_output", "--masks must name a folder other than the clip's own.")
    use_one_core()
    recorder = Recorder(masks)
    found = find_walks(clip, kind, fps, recorder.record)
    if video:
        recorder.draw(read_frames(clip, kind, fps), found.walks, video)
    walks = [WalkReport.of(replace(Observation.of(walk), boxes=recorder.boxes(walk))) for walk in found.walks]
    skipped = [SkippedReport.of(each) for each in found.skipped]
    if as_json:
        print(json.dumps({"walks": [w.model_dump() for w in walks], "skipped": [s.model_dump() for s in skipped]}))
        return
    print(f"walks: {len(walks)}, skipped: {len(skipped)}")
    if walks:
        print_fields(walks, "track", "start_s", "end_s", "cycles", "cycle_s", "quality", "view_deg")
    if skipped:
        print_fields(skipped, "track", "start_s", "end_s", "reason", "advice")
