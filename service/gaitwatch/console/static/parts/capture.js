// Enrolment from a camera: collect its next walks, then say which are the subject's.
// The service holds the capture, so a reload or another tab takes it up again.
import { get, path, send } from "../api.js";
import { clock } from "../format.js";
import { useCameras, useLoad } from "../hooks.js";
import { html, useEffect, useState } from "../view.js";
import { Action, Check, Field, Form } from "./controls.js";
import { Outcome } from "./enrol.js";
import { LivePicture } from "./picture.js";
import { Badge, Loaded } from "./states.js";
import { Gait } from "./walk.js";

const OPEN_EVERY_MS = 1000;
const IDLE_EVERY_MS = 5000;

export const timeLeft = ({ left_s }) => `${Math.floor(left_s / 60)}:${String(left_s % 60).padStart(2, "0")} left`;

export function EnrolFromCamera({ subject, onEnrolled }) {
  const cameras = useCameras();
  // `watched` is the capture that was last shown; `ended` is one that this page has ended, with its `result`.
  const [{ watched, ended, result }, setState] = useState({});
  const open = useLoad(async () => (await get("/admin/captures", { subject })).items, [subject], watched ? OPEN_EVERY_MS : IDLE_EVERY_MS);
  const capture = open.data?.find(({ id }) => id !== ended);
  useEffect(() => void (capture && setState({ watched: capture.id, ended })), [capture?.id]);

  async function start({ camera, walks }) {
    await send("POST", "/admin/captures", { subject, camera, walks: Number(walks) });
    open.reload();
  }

  function end(enrolled) {
    setState({ ended: capture.id, result: enrolled });
    if (enrolled) onEnrolled();
  }

  const none = html`<p class="muted">There is no camera. <a href="#/cameras">Add one</a>.</p>`;
  const form = (all) => html`${result && html`<${Outcome} result=${result} />`}
    ${watched && html`<p class="note warn" role="status">
      The capture has ended: its time ran out, or someone else finished it. Walks that nobody enrolled are erased.
    </p>`}
    <${Form} inline button="Start capturing" onSubmit=${start}>
      <${Field} label="Camera" name="camera" initial=${all.find(({ state }) => state === "online")?.id}
        options=${all.map(({ id, state }) => [id, state === "online" ? id : `${id} (${state})`])} />
      <${Field} label="Walks" name="walks" type="number" min="1" max="20" initial="4" required />
    <//>`;
  return html`<${Loaded} state=${open}>${() => capture
    ? html`<${Capture} key=${capture.id} capture=${capture} cameras=${cameras.data} onEnd=${end} />`
    : html`<${Loaded} state=${cameras} empty=${none}>${form}<//>`}<//>`;
}

function Capture({ capture, cameras, onEnd }) {
  const { walks, wanted } = capture;
  const route = path`/admin/captures/${capture.id}`;
  const absent = { id: capture.camera, state: cameras ? "removed" : "unknown", watch: [], ignore: [] };
  const camera = cameras?.find(({ id }) => id === capture.camera) ?? absent;
  const [forcible, setForcible] = useState(false);

  async function confirm({ force, ...ticked }) {
    const numbers = Object.keys(ticked).map(Number);
    if (!numbers.length) throw new Error("Tick the walks that are this person's.");
    onEnd(await send("POST", `${route}/confirmation`, { walks: numbers, force: Boolean(force) }).catch((error) => {
      setForcible(Boolean(error.problem?.forcible));
      throw error;
    }));
  }

  const discard = html`<${Action} onClick=${() => send("DELETE", route).then(() => onEnd())}>Discard all<//>`;
  return html`<div class="row apart">
      <span class="row tight"><strong>Capturing from ${camera.id}</strong><${Badge} value=${camera.state} /></span>
      <small>${timeLeft(capture)}</small>
    </div>
    <${LivePicture} camera=${camera} />
    ${camera.error && html`<p class="note bad">${camera.error} The capture goes on when the camera is back.</p>`}
    <${Form} button="Enrol the ticked walks" extra=${discard} onSubmit=${confirm}>
      <label class="progress" role="status">
        ${walks.length} of ${wanted} walks seen. ${walks.length < wanted && "Have the person walk past alone, both ways."}
        <progress value=${walks.length} max=${wanted} />
      </label>
      <div class="gaits">${walks.map((walk) => html`<${Gait} key=${walk.number} preview=${walk.preview}>
        <${Check} name=${walk.number} label=${clock(walk.time)} />
      <//>`)}</div>
      ${forcible && html`<${Check} name="force" label="Enrol them anyway" />`}
    <//>`;
}
