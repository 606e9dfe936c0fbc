// What kind of recording is about to be sent.
import { html } from "../view.js";
import { Check, Field } from "./controls.js";

export function InputFields({ value, onChange }) {
  const setMasks = (event) => onChange({ ...value, input: event.target.checked ? "silhouettes" : "video" });
  return html`<details>
    <summary>Masks and image zips</summary>
    <div class="row ends">
      <${Field} label="Frames a second in a zip" type="number" min="1" max="240" step="any" initial="25"
        onInput=${(event) => onChange({ ...value, fps: event.target.value })} />
      <${Check} label="The frames are already silhouettes" onChange=${setMasks} />
    </div>
  </details>`;
}
