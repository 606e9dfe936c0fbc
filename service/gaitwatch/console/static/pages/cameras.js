import { get, path, send } from "../api.js";
import { count, percent } from "../format.js";
import { useLoad } from "../hooks.js";
import { Action, Check, Confirm, Dialog, FarField, Field, Form, valuesOf } from "../parts/controls.js";
import { CorrectionFields, Notices } from "../parts/input.js";
import { Badge, Empty, Heading, Loaded, Table } from "../parts/states.js";
import { ZoneEditor } from "../parts/zones.js";
import { html, useState } from "../view.js";

const TRANSPORTS = [["tcp", "TCP"], ["udp", "UDP"]];

export function Cameras({ status }) {
  const cameras = useLoad(async () => (await get("/cameras")).items, [], 1500);
  const [open, setOpen] = useState({});
  const route = ({ id }) => path`/admin/cameras/${id}`;
  const close = () => {
    setOpen({});
    cameras.reload();
  };
  const togglePause = (camera) => send("PATCH", route(camera), { paused: !camera.paused }).then(cameras.reload);
  const columns = {
    Camera: ({ id, url, worker }) => html`<strong>${id}</strong><small>${url}${worker && ` on ${worker}`}</small>`,
    State: ({ state, error, warnings }) => html`<${Badge} value=${state} />
      <small>${[error, ...warnings.map((warning) => warning.advice)].join(" ")}</small>`,
    "False accepts": (camera) => html`${percent(camera.far)}
      ${camera.walks > 0 && html`<small>up to ${camera.false_matches_per_day} a day</small>`}`,
    Zones: ({ watch, ignore }) => count(watch.length + ignore.length, "zone"),
    Actions: (camera) => html`<span class="row tight">
      <button class="quiet" onClick=${() => setOpen({ form: true, camera })}>Edit</button>
      <button class="quiet" onClick=${() => setOpen({ zones: true, camera })}>Draw zones</button>
      <${Action} class="quiet" onClick=${() => togglePause(camera)}>${camera.paused ? "Resume" : "Pause"}<//>
      <${Confirm} button="Remove" question=${`Remove ${camera.id}?`}
        onConfirm=${() => send("DELETE", route(camera)).then(cameras.reload)}>Its events stay until they expire.<//>
    </span>`,
  };
  const empty = html`<${Empty} title="No cameras yet"><p>${status.verify_only
    ? "This site only verifies clips."
    : "Fix a camera where people cross the picture one at a time, with head and feet in view for three steps."}</p><//>`;

  return html`<${Heading} title="Cameras">
      <button class="primary" disabled=${status.verify_only} onClick=${() => setOpen({ form: true })}>Add camera</button>
    <//>
    <${Loaded} state=${cameras} empty=${empty}>${(rows) => html`<${Table} label="Cameras" columns=${columns} rows=${rows} />`}<//>
    ${open.form && html`<${CameraForm} camera=${open.camera} onClose=${close} />`}
    ${open.zones && html`<${ZoneEditor} camera=${open.camera} onClose=${close} />`}`;
}

function CameraForm({ camera, onClose }) {
  const [facts, setFacts] = useState();
  const address = ({ url, username, password, transport, label, aspect, speed, rotate }) => ({
    url, transport, label, username: username || null, password: password || null,
    aspect: Number(aspect) || null, speed: Number(speed) || 1, rotate: Number(rotate),
  });

  function save(values) {
    const body = { ...address(values), far: Number(values.far), loop: "loop" in values, gate: "gate" in values };
    if (!camera) return send("POST", "/admin/cameras", { id: values.id.trim(), ...body }).then(onClose);
    // Secrets are never sent to the browser, so what was left as shown must not be sent back.
    if (body.url === camera.url) delete body.url;
    if (!body.password && body.username) delete body.password;
    return send("PATCH", path`/admin/cameras/${camera.id}`, body).then(onClose);
  }

  async function test({ form }) {
    setFacts();
    if (form.url.reportValidity()) setFacts(await send("POST", "/admin/camera-tests", address(valuesOf(form))));
  }

  return html`<${Dialog} title=${camera ? `Edit ${camera.id}` : "Add a camera"} onClose=${onClose}>
    <${Form} button="Save camera" extra=${html`<${Action} onClick=${test}>Test connection<//>`} onSubmit=${save}>
      ${!camera && html`<${Field} label="Name" name="id" required maxlength="100" placeholder="front door" />`}
      <${Field} label="Address" name="url" required initial=${camera?.url} autocomplete="off"
        hint="rtsp://host/path, an MJPEG or FLV address, or a file in the media folder. A camera's small stream is enough." />
      <div class="columns narrow">
        <${Field} label="User name" name="username" initial=${camera?.username ?? ""} autocomplete="off" />
        <${Field} label="Password" name="password" type="password" autocomplete="new-password"
          placeholder=${camera?.username ? "unchanged" : ""} />
      </div>
      <${FarField} initial=${camera?.far} hint="The share of strangers who may be given someone's name." />
      <details>
        <summary>More settings</summary>
        <div class="stack">
          <${Field} label="Transport" name="transport" options=${TRANSPORTS} initial=${camera?.transport} />
          <${Field} label="Worker label" name="label" initial=${camera?.label ?? "default"} required
            hint="In a cluster, only workers with this label run the camera." />
          <${CorrectionFields} initial=${camera} />
          <${Check} label="Replay a file for ever" name="loop" defaultChecked=${camera?.loop} />
          <${Check} label="Save CPU while the scene is empty" name="gate" defaultChecked=${camera?.gate ?? true} />
        </div>
      </details>
      ${facts && html`<p class="note good" role="status">
        It works: ${facts.codec}, ${facts.width}×${facts.height}, ${facts.fps} fps.
      </p><${Notices} notices=${facts.warnings} />`}
    <//>
  <//>`;
}
