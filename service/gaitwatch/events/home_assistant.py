"""MQTT topics, and how a camera presents itself to Home Assistant's discovery."""

import hashlib
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from gaitwatch.recognition.decision import Verdict


@dataclass(frozen=True)
class Topics:
    """The names of one site's MQTT topics."""

    prefix: str
    discovery_prefix: str

    @property
    def availability(self) -> str:
        return f"{self.prefix}/status"

    def of_camera(self, camera: str, leaf: str) -> str:
        """Percent-encoding keeps / + and # in an id from meaning anything."""
        return f"{self.prefix}/cameras/{quote(camera, safe='')}/{leaf}"

    def discovery(self, camera: str) -> dict[str, dict[str, Any]]:
        """Each of the camera's entities, by the topic that announces it."""
        device = "gaitwatch_" + hashlib.sha256(f"{self.prefix}/{camera}".encode()).hexdigest()[:12]
        events = self.of_camera(camera, "event")
        status = self.of_camera(camera, "status")
        # Home Assistant dates a state by its arrival, so only the attribute `time` tells a backlog from a live walk.
        entities: dict[tuple[str, str], dict[str, Any]] = {
            ("binary_sensor", "online"): {
                "name": "Online",
                "device_class": "connectivity",
                "entity_category": "diagnostic",
                "state_topic": status,
                "value_template": "{{ 'ON' if value_json.state == 'online' else 'OFF' }}",
            },
            ("sensor", "last_walker"): {
                "name": "Last walker",
                "icon": "mdi:walk",
                "force_update": True,
                "state_topic": events,
                "value_template": "{{ value_json.name or value_json.subject or value_json.decision }}",
                "json_attributes_topic": events,
                "json_attributes_template": "{{ {'time': value_json.time} | tojson }}",
            },
            ("event", "walk"): {
                "name": "Walk",
                "event_types": list(Verdict),
                "state_topic": events,
                "value_template": "{{ {'event_type': value_json.decision, 'subject': value_json.subject,"
                " 'score': value_json.score, 'id': value_json.id, 'time': value_json.time} | tojson }}",
            },
        }
        shared = {
            "availability_topic": self.availability,
            "device": {"identifiers": [device], "name": camera, "manufacturer": "gaitwatch", "model": "Camera"},
            "origin": {"name": "gaitwatch"},
        }
        return {
            f"{self.discovery_prefix}/{kind}/{device}/{name}/config": entity
            | shared
            | {"unique_id": f"{device}_{name}"}
            for (kind, name), entity in entities.items()
        }
