// What kind of recording is about to be sent.
import { useCameras } from "../hooks.js";
import { html, useId } from "../view.js";
import { Check, Field } from "./controls.js";

const ROTATIONS = [[0, "Not at all"], [90, "90° clockwise"], [180, "180°"], [270, "270° clockwise"]];

export const CorrectionFields = ({ initial, onInput }) => html`
  <${Field} label="Aspect" name="aspect" type="number" min="0.2" max="5" step="any" initial=${initial?.aspect ?? ""}
    hint="True width over height: 1.778 for 16:9." onInput=${onInput} />
  <${Field} label="Speed" name="speed" type="number" min="0.0625" max="16" step="any" initial=${initial?.speed ?? ""}
    hint="How many times too fast it plays." onInput=${onInput} />
  <${Field} label="Rotate" name="rotate" options=${ROTATIONS} initial=${initial?.rotate}
    hint="To stand people upright." onInput=${onInput} />`;

export const Notices = ({ notices }) => notices.map((notice) => html`<p class="note warn">${notice.advice}</p>`);

export function InputFields({ value, onChange }) {
  const setMasks = (event) => onChange({ ...value, input: event.target.checked ? "silhouettes" : "video" });
  const cameras = useCameras(0);
  const list = useId();
  return html`<${Field} label="Filmed by" list=${list} maxlength="100"
    hint="A camera's id, or any label for where the clip comes from. With one, more people are named on another day."
    onInput=${(event) => onChange({ ...value, source: event.target.value.trim() })} />
  <datalist id=${list}>${cameras.data?.map(({ id }) => html`<option value=${id} />`)}</datalist>
  <details>
    <summary>Squeezed, turned, slow or fast video</summary>
    <div class="row ends">
      <${CorrectionFields} onInput=${({ target }) => onChange({ ...value, [target.name]: target.value })} />
    </div>
  </details>
  <details>
    <summary>Masks and image zips</summary>
    <div class="row ends">
      <${Field} label="Frames a second in a zip" type="number" min="1" max="240" step="any" placeholder="25"
        onInput=${(event) => onChange({ ...value, fps: event.target.value })} />
      <${Check} label="The frames are already silhouettes" onChange=${setMasks} />
    </div>
  </details>`;
}
