// Says whose events' walks are, and takes that back.
import { fieldFault, path, send } from "../api.js";
import { count, nameOf } from "../format.js";
import { useAction } from "../hooks.js";
import { html, useState } from "../view.js";
import { Action, Check, Field, Form } from "./controls.js";
import { Failure } from "./states.js";
import { SubjectPicker, findSubject } from "./subject-picker.js";

// Gives what `Done` shows.
export async function assign(events, id, options) {
  if (!events.length) throw new Error("Tick the walks that are this person's.");
  const result = await send("POST", path`/admin/subjects/${id}/walks`, { events, expect: "existing", ...options });
  const added = result.walks.filter((walk) => !walk.duplicate).length;
  const text = added ? `Added ${count(added, "walk")} to ${nameOf(result)}.` : `${nameOf(result)} has these walks already.`;
  return { events, text, warnings: result.warnings };
}

export async function dismiss(events) {
  if (!events.length) throw new Error("Tick the walks to dismiss.");
  await send("POST", "/admin/kept-walks/dismissal", { events });
  return { events, text: `Dismissed ${count(events.length, "walk")}.`, warnings: [] };
}

// `onAssign` gets the options to assign with.
export function AssignButton({ onAssign, children, ...given }) {
  const action = useAction(onAssign);
  return html`<button aria-busy=${action.busy} onClick=${(event) => event.detail > 1 || action.run({})} ...${given}>${children}</button>
    <${Failure} error=${action.error} />
    ${action.error?.problem?.forcible && html`<button onClick=${() => action.run({ force: true })}>Add anyway</button>`}`;
}

// For anyone who is enrolled, or for someone new. `onAssign` gets their id, and the options.
export function AssignForm({ onAssign }) {
  const [isNew, setNew] = useState(false);
  const [forcible, setForcible] = useState(false);

  async function submit({ subject, id, force }) {
    if (isNew && !id.trim()) throw fieldFault("id", "Spaces alone are not an id.");
    const chosen = isNew ? id.trim() : (await findSubject(subject)).id;
    await onAssign(chosen, { force: Boolean(force), expect: isNew ? "new" : "existing" }).catch((error) => {
      setForcible(Boolean(error.problem?.forcible));
      throw error;
    });
  }

  return html`<${Form} button="Add to this subject" onSubmit=${submit}>
    ${isNew
      ? html`<${Field} label="New subject's id" name="id" required maxlength="200" autocomplete="off" />`
      : html`<${SubjectPicker} required />`}
    <${Check} label="They are not enrolled yet" onChange=${(event) => setNew(event.target.checked)} />
    ${forcible && html`<${Check} name="force" label="Add the walks anyway" />`}
  <//>`;
}

export function Done({ done, onUndone }) {
  const undo = () => send("POST", "/admin/kept-walks/undo", { events: done.events }).then(onUndone);
  const advice = new Set(done.warnings.map((warning) => warning.advice));
  return html`<div class=${`note done row ${advice.size ? "warn" : "good"}`} role="status">
    <span>${[done.text, ...advice].join(" ")}</span>
    ${done.events && html`<${Action} class="quiet" onClick=${undo}>Undo<//>`}
  </div>`;
}
