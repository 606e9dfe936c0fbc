"""`gaitwatch demo` and `gaitwatch samples`."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from gaitwatch.cli.options import settings
from gaitwatch.cli.serve import Host, Port, run_service
from gaitwatch.errors import InputError

if TYPE_CHECKING:
    from gaitwatch.site.site import Site

# A real site's variables may be set in the same shell. The demo must not write to its database or broker.
SCRATCH_ONLY: dict[str, object] = {"verify_only": False} | dict.fromkeys(
    ("database_url", "nats_url", "mqtt_url", "encryption_key_file")
)


def demo(port: Port = None, host: Host = None) -> None:
    """Run the service in a scratch folder, with rendered walkers enrolled and a live camera."""
    from pydantic import SecretStr

    from gaitwatch.storage.keys import new_key

    with TemporaryDirectory(prefix="gaitwatch-demo-") as scratch:
        chosen = settings(port=port, host=host, data_dir=Path(scratch), media_dir=Path(scratch) / "media")
        key = chosen.admin_key.get_secret_value() if chosen.admin_key else new_key()

        def stage(site: "Site", address: str) -> None:
            print("Rendering walkers and enrolling them...", flush=True)
            probe = _populate(site)
            curl = f"curl -H {shlex.quote(f'X-API-Key: {key}')}"
            print(
                f"\nThe walkers are rendered, so this demo says nothing about accuracy on real people.\n"
                f"Three are enrolled. The camera 'yard' shows them and one stranger.\n\n"
                f"Console:  {address}\nAPI docs: {address}/docs\nKey:      {key}\n\n"
                f"Identify a clip:\n  {curl} -F {shlex.quote(f'file=@{probe}')} {address}/api/v1/identify\n"
                f"Watch the camera:\n  {curl} -N {address}/api/v1/events/stream\n\nCtrl-C stops the demo.",
                flush=True,
            )

        run_service(chosen.model_copy(update=SCRATCH_ONLY | {"admin_key": SecretStr(key)}), stage)


def samples(folder: Path) -> None:
    """Render clips of made-up walkers into a new or empty folder, to try the other commands with."""
    from gaitwatch.synthetic.samples import Samples

    if folder.exists() and any(folder.iterdir()):
        raise InputError("bad_output", f"{folder} is not empty. Name a new folder.")
    rendered = Samples.render(folder)
    print(*rendered.people.values(), rendered.probe, rendered.scene, sep="\n")


def _populate(site: "Site") -> Path:
    """Enrols the subjects, starts the camera, and returns a new clip of the first subject."""
    from gaitwatch.inputs import Input
    from gaitwatch.pipeline.observation import observe_recording
    from gaitwatch.schema.cameras import CameraConfig
    from gaitwatch.site.clips import Clip
    from gaitwatch.site.enrolment import EnrolmentOptions
    from gaitwatch.storage.audit import LOCAL_ACTOR
    from gaitwatch.synthetic.samples import Samples

    rendered = Samples.render(site.settings.media_folder)
    for subject, clip in rendered.people.items():
        observed = observe_recording(clip, Input.VIDEO, 0, keep_outlines=True)
        site.subjects.enrol(subject, [Clip(clip.name, observed)], EnrolmentOptions(source="yard"), LOCAL_ACTOR)
    site.cameras.add(CameraConfig(id="yard", url=rendered.scene.name, loop=True), LOCAL_ACTOR)
    return rendered.probe
