// Draws the zones that a camera watches and ignores, by pointer or by keyboard.
import { path, send } from "../api.js";
import { count } from "../format.js";
import { usePicture } from "../hooks.js";
import { html, useState } from "../view.js";
import { Action, Check, Dialog } from "./controls.js";

const KINDS = { watch: "Watch", ignore: "Ignore" };
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.025;
const EDGE = 0.015; // this near, a corner lands on the picture's edge

const placed = (value) => (value < EDGE ? 0 : value > 1 - EDGE ? 1 : Number(value.toFixed(3)));

export const zonesOf = (camera) => Object.keys(KINDS).flatMap((kind) => camera[kind].map((corners) => ({ kind, corners })));

export const Zones = ({ zones, ...size }) => html`<svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true" ...${size}>
  ${zones.map((zone) => html`<polygon class=${`zone ${zone.kind}`} points=${zone.corners.join(" ")} />`)}
</svg>`;

export function ZoneEditor({ camera, onClose }) {
  const { url } = usePicture(camera.state === "online" && path`/cameras/${camera.id}/snapshot`);
  const [zones, setZones] = useState(zonesOf(camera));
  const [kind, setKind] = useState("watch");
  const [corners, setCorners] = useState([]);
  const [cursor, setCursor] = useState([0.5, 0.5]);
  const drawn = { kind, corners };
  const finished = corners.length >= 3 ? [...zones, drawn] : zones;
  const unsaved = corners.length > 0 || JSON.stringify(zones) !== JSON.stringify(zonesOf(camera));

  function click(event) {
    const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
    const corner = [(event.clientX - left) / width, (event.clientY - top) / height].map(placed);
    setCursor(corner);
    setCorners([...corners, corner]);
  }

  function press(event) {
    const move = MOVES[event.key];
    if (move) setCursor(cursor.map((value, axis) => placed(value + STEP * move[axis])));
    else if (event.key === "Enter") setCorners([...corners, cursor]);
    else return;
    event.preventDefault();
  }

  function finish() {
    setZones(finished);
    setCorners([]);
  }

  // The zone so far keeps the kind that it was drawn as.
  function choose(other) {
    if (corners.length >= 3) finish();
    setKind(other);
  }

  const ofKind = (wanted) => finished.filter((zone) => zone.kind === wanted).map((zone) => zone.corners);

  function save() {
    if (corners.length && corners.length < 3) throw new Error("The last zone needs three corners. Add more, or undo them.");
    return send("PATCH", path`/admin/cameras/${camera.id}`, { watch: ofKind("watch"), ignore: ofKind("ignore") }).then(onClose);
  }

  const at = ([x, y]) => ({ left: `${100 * x}%`, top: `${100 * y}%` });

  return html`<${Dialog} wide title=${`Zones of ${camera.id}`} unsaved=${unsaved} onClose=${onClose}>
    <p class="muted">
      A person counts while their feet are in a watched zone and in no ignored one. With no watched zone, the whole
      picture is watched. Click to add corners, or use the arrow keys and Enter.
    </p>
    <div class="zones" tabindex="0" role="application" aria-label="Zone drawing" onClick=${click} onKeyDown=${press}>
      ${url ? html`<img src=${url} alt="" />` : html`<div class="screen"><p>No picture</p></div>`}
      <${Zones} zones=${[...zones, drawn]} />
      ${corners.map((corner) => html`<span class="corner" style=${at(corner)} />`)}
      <span class="corner cursor" style=${at(cursor)} />
    </div>
    <div class="row">
      ${Object.entries(KINDS).map(([value, label]) => html`
        <${Check} type="radio" name="kind" label=${label} checked=${kind === value} onChange=${() => choose(value)} />`)}
      <button disabled=${!corners.length} onClick=${() => setCorners(corners.slice(0, -1))}>Undo corner</button>
      <button disabled=${corners.length < 3} onClick=${finish}>Finish zone</button>
    </div>
    ${zones.map((zone, index) => html`<div class="row">
      <span>${index + 1}. ${KINDS[zone.kind]}, ${count(zone.corners.length, "corner")}</span>
      <button class="quiet danger" onClick=${() => setZones(zones.filter((each) => each !== zone))}>Remove</button>
    </div>`)}
    <div class="row"><${Action} class="primary" onClick=${save}>Save zones<//></div>
  <//>`;
}
