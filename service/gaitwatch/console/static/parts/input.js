// What kind of recording is about to be sent.
import { useCameras } from "../hooks.js";
import { html, useId } from "../view.js";
import { Check, Field } from "./controls.js";

export function InputFields({ value, onChange }) {
  const setMasks = (event) => onChange({ ...value, input: event.target.checked ? "silhouettes" : "video" });
  const cameras = useCameras(0);
  const list = useId();
  return html`<${Field} label="Filmed by" list=${list} maxlength="100"
    hint="A camera's id, or any label for where the clip comes from. With one, more people are named on another day."
    onInput=${(event) => onChange({ ...value, source: event.target.value.trim() })} />
  <datalist id=${list}>${cameras.data?.map(({ id }) => html`<option value=${id} />`)}</datalist>
  <details>
    <summary>Masks and image zips</summary>
    <div class="row ends">
      <${Field} label="Frames a second in a zip" type="number" min="1" max="240" step="any" initial="25"
        onInput=${(event) => onChange({ ...value, fps: event.target.value })} />
      <${Check} label="The frames are already silhouettes" onChange=${setMasks} />
    </div>
  </details>`;
}
