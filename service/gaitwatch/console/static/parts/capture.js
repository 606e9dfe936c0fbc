// Enrolment from a camera: collect its next walks, then say which are the subject's.
import { get, path, send } from "../api.js";
import { clock } from "../format.js";
import { useLoad } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../view.js";
import { Check, Field, Form } from "./controls.js";
import { Outcome } from "./enrol.js";
import { LivePicture } from "./picture.js";
import { Loaded } from "./states.js";
import { Gait } from "./walk.js";

export function EnrolFromCamera({ subject, onEnrolled }) {
  const cameras = useLoad(async () => (await get("/cameras")).items.filter((each) => each.state === "online"), [], 2000);
  const [{ capture, result }, setState] = useState({});
  const start = async ({ camera, walks }) =>
    setState({ capture: await send("POST", "/admin/captures", { subject, camera, walks: Number(walks) }) });

  function end(enrolled) {
    setState({ result: enrolled });
    onEnrolled();
  }

  if (capture) return html`<${Capture} capture=${capture} onEnd=${end} onDiscard=${() => setState({})} />`;
  const none = html`<p class="muted">No camera is online. <a href="#/cameras">Add one</a>.</p>`;
  return html`${result && html`<${Outcome} result=${result} />`}
    <${Loaded} state=${cameras} empty=${none}>${(online) => html`
      <${Form} inline button="Start capturing" onSubmit=${start}>
        <${Field} label="Camera" name="camera" options=${online.map(({ id }) => [id, id])} />
        <${Field} label="Walks" name="walks" type="number" min="1" max="20" initial="4" required />
      <//>`}<//>`;
}

function Capture({ capture, onEnd, onDiscard }) {
  const route = path`/admin/captures/${capture.id}`;
  const isOpen = useRef(true);
  const [polling, setPolling] = useState(true);
  const [forcible, setForcible] = useState(false);
  const state = useLoad(async () => (isOpen.current ? get(route) : capture), [route], polling ? 1000 : 0);
  useEffect(() => void (state.data?.walks.length >= capture.wanted && setPolling(false)), [state.data]);
  // Leaving erases the walks now, since some may be passers-by's.
  useEffect(() => () => isOpen.current && send("DELETE", route).catch(() => {}), [route]);

  async function confirm({ force, ...ticked }) {
    const walks = Object.keys(ticked).map(Number);
    if (!walks.length) throw new Error("Tick the walks that are this person's.");
    isOpen.current = false;
    onEnd(await send("POST", `${route}/confirmation`, { walks, force: Boolean(force) }).catch((error) => {
      setForcible(Boolean(error.problem?.forcible));
      isOpen.current = true;
      throw error;
    }));
  }

  const discard = html`<button type="button" onClick=${onDiscard}>Discard all</button>`;
  return html`<${LivePicture} camera=${{ id: capture.camera, state: "online" }} />
    <${Loaded} state=${state}>${({ walks }) => html`
      <${Form} button="Enrol the ticked walks" extra=${discard} onSubmit=${confirm}>
        <label class="progress" role="status">
          ${walks.length} of ${capture.wanted} walks seen. Have the person walk past alone, both ways.
          <progress value=${walks.length} max=${capture.wanted} />
        </label>
        <div class="gaits">${walks.map((walk) => html`<${Gait} key=${walk.number} preview=${walk.preview}>
          <${Check} name=${walk.number} label=${clock(walk.time)} />
        <//>`)}</div>
        ${forcible && html`<${Check} name="force" label="Enrol them anyway" />`}
      <//>`}<//>`;
}
