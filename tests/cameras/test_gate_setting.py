"""A camera's `gate` setting."""

import pytest

from gaitwatch.cameras.messages import WorkerConfig
from gaitwatch.cameras.receiver import Receiver
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.synthetic.film import film
from harness.service import wait_for


@pytest.mark.parametrize("gate", [True, False])
def test_without_the_gate_each_packet_of_an_empty_scene_is_decoded_as_it_comes(tmp_path, gate):
    film(tmp_path / "empty.mp4", [], 1)
    camera = CameraConfig(id="door", url="empty.mp4", gate=gate)
    receiver = Receiver(WorkerConfig.of(camera, tmp_path), Pipeline())
    receiver.start()
    wait_for(lambda: receiver.queue and receiver.queue[-1].packet is None)
    held = []
    for arrival in list(receiver.queue)[:-1]:
        list(arrival.decoder.decode(arrival.packet))
        held.append(arrival.decoder.is_closed)
    receiver.drained.set()
    assert len(held) > 10 and any(held) == gate


def test_the_gate_is_on_unless_switched_off(service):
    assert service.add_camera("door", "door.mp4", paused=True)["gate"] is True
    assert service.cli("cameras", "change", "door", "--no-gate").returncode == 0
    assert service.camera("door")["gate"] is False
