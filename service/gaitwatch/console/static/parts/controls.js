// Forms, buttons and dialogs.
import { FARS, percent } from "../format.js";
import { useAction } from "../hooks.js";
import { html, useEffect, useId, useRef, useState } from "../view.js";
import { Failure } from "./states.js";

// `options` makes it a list, as [value, text] pairs.
export function Field({ label, hint, options, initial, ...given }) {
  const id = useId();
  const shared = { id, "aria-describedby": hint && `${id}-hint`, ...given };
  const choices = options?.map(([value, text]) => html`
    <option value=${value} defaultSelected=${value === initial}>${text}</option>`);
  return html`<div class="field">
    <label for=${id}>${label}</label>
    ${options ? html`<select ...${shared}>${choices}</select>` : html`<input defaultValue=${initial} ...${shared} />`}
    ${hint && html`<small id=${`${id}-hint`}>${hint}</small>`}
  </div>`;
}

export function FarField({ initial = 0.01, rates = FARS, ...given }) {
  const options = [...new Set([...rates, initial])].sort((a, b) => b - a).map((far) => [far, percent(far)]);
  return html`<${Field} label="False-accept rate" name="far" options=${options} initial=${initial} ...${given} />`;
}

export const Check = ({ label, type = "checkbox", ...given }) =>
  html`<label class="check"><input type=${type} ...${given} /> ${label}</label>`;

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

export function Form({ onSubmit, button, extra, inline, children }) {
  const action = useAction(onSubmit);
  const submit = (event) => {
    event.preventDefault();
    action.run(valuesOf(event.target), event.target);
  };
  return html`<form class=${inline ? "row ends" : "stack"} onSubmit=${submit}>
    ${children}
    <div class="row"><button class="primary" aria-busy=${action.busy}>${button}</button>${extra}</div>
    <${Failure} error=${action.error} />
  </form>`;
}

// A button that calls the service, and shows a refusal beside itself.
export function Action({ onClick, children, ...given }) {
  const action = useAction(onClick);
  const click = (event) => action.run(event.currentTarget);
  return html`<button type="button" aria-busy=${action.busy} onClick=${click} ...${given}>${children}</button>
    <${Failure} error=${action.error} />`;
}

export function Dialog({ title, onClose, wide, children }) {
  const [element, id] = [useRef(), useId()];
  useEffect(() => {
    const opener = document.activeElement;
    element.current.showModal();
    return () => opener?.focus();
  }, []);
  return html`<dialog ref=${element} class=${wide && "wide"} aria-labelledby=${id} onClose=${onClose}>
    <div class="stack">
      <h2 id=${id}>${title}</h2>
      ${children}
    </div>
    <button class="quiet close" aria-label="Close" onClick=${onClose}>✕</button>
  </dialog>`;
}

// A button that asks before it does something for good.
export function Confirm({ button, label, question, onConfirm, children }) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  return html`<button class="quiet danger" aria-label=${label} onClick=${() => setAsking(true)}>${button}</button>
    ${asking && html`<${Dialog} title=${question} onClose=${close}>
      <p>${children}</p>
      <div class="row">
        <button onClick=${close}>Cancel</button>
        <${Action} class="primary danger" onClick=${() => onConfirm().then(close)}>${button}<//>
      </div>
    <//>`}`;
}

export function DropZone({ label, multiple, onFiles }) {
  const [over, setOver] = useState(false);
  const take = (files) => files.length && onFiles([...files]);
  const hover = (event, isOver) => {
    event.preventDefault();
    setOver(isOver);
  };
  const drop = (event) => {
    hover(event, false);
    take(event.dataTransfer.files);
  };
  const choose = (event) => {
    take(event.target.files);
    event.target.value = "";
  };
  return html`<label class=${`drop ${over ? "over" : ""}`} onDrop=${drop}
      onDragOver=${(event) => hover(event, true)} onDragLeave=${(event) => hover(event, false)}>
    <strong>${label}</strong>
    <span>or click to choose</span>
    <input class="unseen" type="file" multiple=${multiple} onChange=${choose} />
  </label>`;
}

export function Secret({ title, value, onClose }) {
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <${Field} label="Copy it now. It is shown only this once." value=${value} readOnly
      onFocus=${(event) => event.target.select()} />
    <div class="row"><button class="primary" onClick=${onClose}>Done</button></div>
  <//>`;
}
