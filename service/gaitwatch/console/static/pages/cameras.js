import { fieldFault, path, send } from "../api.js";
import { count, percent } from "../format.js";
import { useCameras } from "../hooks.js";
import { Action, Check, Confirm, Dialog, FarField, Field, Form } from "../parts/controls.js";
import { CorrectionFields, Notices } from "../parts/input.js";
import { Keeping } from "../parts/picture.js";
import { Badge, Empty, Heading, Loaded, Table } from "../parts/states.js";
import { ZoneEditor } from "../parts/zones.js";
import { html, useState } from "../view.js";

const TRANSPORTS = [["tcp", "TCP"], ["udp", "UDP"]];

export function Cameras({ status }) {
  const cameras = useCameras();
  const [open, setOpen] = useState({});
  const route = ({ id }) => path`/admin/cameras/${id}`;
  const close = () => {
    setOpen({});
    cameras.reload();
  };
  const togglePause = (camera) => send("PATCH", route(camera), { paused: !camera.paused }).then(cameras.reload);
  const columns = {
    Camera: (camera) => html`<strong>${camera.id}</strong><small>${camera.url}${camera.worker && ` on ${camera.worker}`}</small>
      <${Keeping} camera=${camera} linked />`,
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
    ${open.form && html`<${CameraForm} camera=${open.camera} lowestFar=${status.lowest_far} onClose=${close} />`}
    ${open.zones && html`<${ZoneEditor} camera=${open.camera} onClose=${close} />`}`;
}

function CameraForm({ camera, lowestFar, onClose }) {
  const [edits, setEdits] = useState(0);
  const [tested, setTested] = useState();
  const facts = tested?.edits === edits && tested.facts;
  const route = camera && path`/admin/cameras/${camera.id}`;
  const address = ({ url, username, password, transport, label, aspect, speed, rotate }) => ({
    url, transport, label, username: username || null, password: password || null,
    aspect: Number(aspect) || null, speed: Number(speed) || 1, rotate: Number(rotate),
  });

  // Only what was edited is sent: the browser never has the secrets, and another admin may have changed the rest.
  function changes(body, values) {
    const edited = Object.entries(body).filter(([name, value]) => value !== (camera[name] ?? null));
    return { ...("no_password" in values && { password: null }), ...Object.fromEntries(edited) };
  }

  function save(values) {
    const body = { ...address(values), far: Number(values.far), loop: "loop" in values, gate: "gate" in values };
    body.keep_unknown_h = Number(values.keep_unknown_h);
    body.recording_url = values.recording_url.trim() || null;
    if (!camera) return send("POST", "/admin/cameras", { id: values.id.trim() || values.id, ...body }).then(onClose);
    return send("PATCH", route, changes(body, values)).then(onClose);
  }

  async function test(values) {
    setTested();
    if (!values.url.trim()) throw fieldFault("url", "Give the address to test.");
    const asked = camera ? [`${route}/test`, changes(address(values), values)] : ["/admin/camera-tests", address(values)];
    setTested({ edits, facts: await send("POST", ...asked) });
  }

  const submit = (values, button) => (button === "test" ? test(values) : save(values));
  const testButton = html`<button name="test" formnovalidate>Test connection</button>`;

  return html`<${Dialog} title=${camera ? `Edit ${camera.id}` : "Add a camera"} unsaved=${edits > 0} onClose=${onClose}>
    <${Form} button="Save camera" extra=${testButton} onSubmit=${submit} onEdit=${() => setEdits((before) => before + 1)}>
      ${!camera && html`<${Field} label="Name" name="id" required maxlength="100" placeholder="front door" data-first />`}
      <${Field} label="Address" name="url" required initial=${camera?.url} autocomplete="off"
        hint="rtsp://host/path, an MJPEG or FLV address, or a file in the media folder. A camera's small stream is enough." />
      <div class="columns narrow">
        <${Field} label="User name" name="username" initial=${camera?.username ?? ""} autocomplete="off" />
        <${Field} label="Password" name="password" type="password" autocomplete="new-password"
          placeholder=${camera?.has_password ? "unchanged" : ""} />
      </div>
      ${camera?.has_password && html`<${Check} label="Remove the stored password" name="no_password" />`}
      <${FarField} initial=${camera?.far} lowest=${lowestFar} hint="The share of strangers who may be given someone's name." />
      <${Field} label="Hours to keep unnamed walks" name="keep_unknown_h" type="number" min="0" max="336" step="any" required
        initial=${camera?.keep_unknown_h ?? 0}
        hint="Above 0, the outlines of everyone who passes are stored that long, so that you can say who they were." />
      <${Field} label="Link to recordings" name="recording_url" initial=${camera?.recording_url ?? ""} autocomplete="off"
        hint="Optional. For Frigate: http://host:5000/api/{camera}/start/{start}/end/{end}/clip.mp4" />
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
