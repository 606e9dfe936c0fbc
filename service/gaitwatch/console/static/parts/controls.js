// Forms, buttons and dialogs.
import { percent, usableRates } from "../format.js";
import { useAction } from "../hooks.js";
import { useLeaveGuard } from "../navigation.js";
import { createContext, html, useContext, useId, useLayoutEffect, useRef, useState } from "../view.js";
import { Failure } from "./states.js";

const UNSAVED = "Close without saving your changes?";

// What the service, or the form itself, found wrong: messages by field name.
export const Faults = createContext({});

// `options` makes it a list, as [value, text] pairs.
export function Field({ label, hint, options, initial, children, ...given }) {
  const id = useId();
  const [isPartial, setPartial] = useState(false); // a browser gives half a date as no date
  const fault = useContext(Faults)[given.name] ?? (isPartial && "This is incomplete, so it is not used.");
  const described = [hint && `${id}-hint`, fault && `${id}-fault`].filter(Boolean).join(" ");
  const shared = { id, "aria-describedby": described || null, "aria-invalid": fault ? "true" : null, ...given };
  return html`<div class="field">
    <label for=${id}>${label}</label>
    ${options
      ? html`<${Select} options=${options} initial=${initial} ...${shared} />`
      : html`<input defaultValue=${initial} onBlur=${({ target }) => setPartial(target.validity.badInput)} ...${shared} />`}
    ${children}
    ${fault && html`<small id=${`${id}-fault`} class="fault" role="alert">${fault}</small>`}
    ${hint && html`<small id=${`${id}-hint`}>${hint}</small>`}
  </div>`;
}

// The choice stays whatever becomes of the options. One that has gone from them is still shown.
function Select({ options, initial = options[0]?.[0], ...given }) {
  const option = (wanted) => options.find(([value]) => String(value) === String(wanted));
  const [chosen, setChosen] = useState(option(initial) ?? [initial, initial]);
  const shown = option(chosen[0]) ? options : [...options, chosen];
  return html`<select value=${chosen[0]} onInput=${({ target }) => setChosen(option(target.value) ?? chosen)} ...${given}>
    ${shown.map(([value, text]) => html`<option key=${value} value=${value}>${text}</option>`)}
  </select>`;
}

// Only rates that the gallery supports are offered, besides one that is set already.
export function FarField({ lowest = 0, initial = Math.max(0.01, lowest), rates = usableRates(lowest), ...given }) {
  const text = (far) => `${percent(far)}${far < lowest ? " (not supported)" : ""}`;
  const options = [...new Set([...rates, initial])].sort((a, b) => b - a).map((far) => [far, text(far)]);
  return html`<${Field} label="False-accept rate" name="far" options=${options} initial=${initial} ...${given} />`;
}

export const Check = ({ label, type = "checkbox", ...given }) =>
  html`<label class="check"><input type=${type} ...${given} /> ${label}</label>`;

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

// `onSubmit` gets the values, and the name of the button if `extra` has one that submits too.
export function Form({ onSubmit, onEdit, button, extra, inline, children }) {
  const action = useAction(onSubmit);
  const form = useRef();
  const faults = action.error?.fields ?? {};
  const fields = Object.keys(faults).map((name) => form.current.elements.namedItem(name));
  const isBesideFields = fields.length > 0 && fields.every(Boolean);
  useLayoutEffect(() => {
    fields[0]?.closest("details")?.setAttribute("open", "");
    fields[0]?.focus();
  }, [action.error]);

  function submit(event) {
    event.preventDefault();
    action.run(valuesOf(event.target), event.submitter?.name);
  }

  function edit() {
    action.forget();
    onEdit?.();
  }

  return html`<form ref=${form} class=${inline ? "row inline" : "stack"} onSubmit=${submit} onInput=${edit}>
    <${Faults.Provider} value=${faults}>${children}<//>
    <div class="row buttons"><button class="primary" aria-busy=${action.busy}>${button}</button>${extra}</div>
    ${!isBesideFields && html`<${Failure} error=${action.error} />`}
  </form>`;
}

// A button that calls the service, and shows a refusal beside itself.
// The second half of a double click is ignored: by then the button may mean the opposite.
export function Action({ onClick, children, ...given }) {
  const action = useAction(onClick);
  const click = (event) => event.detail > 1 || action.run();
  return html`<button type="button" aria-busy=${action.busy} onClick=${click} ...${given}>${children}</button>
    <${Failure} error=${action.error} />`;
}

// With `unsaved`, closing it is asked about. No button has the focus at first, so a second Enter decides nothing.
export function Dialog({ title, onClose, wide, unsaved, children }) {
  const [element, heading, id] = [useRef(), useRef(), useId()];
  useLeaveGuard(unsaved && UNSAVED);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    element.current.showModal();
    (element.current.querySelector("[data-first]") ?? heading.current).focus();
    return () => setTimeout(() => opener?.focus());
  }, []);

  function close() {
    if (!unsaved || confirm(UNSAVED)) onClose();
    else if (!element.current.open) element.current.showModal();
  }

  return html`<dialog ref=${element} class=${wide && "wide"} aria-labelledby=${id} onClose=${close}>
    <div class="stack">
      <h2 ref=${heading} id=${id} tabindex="-1">${title}</h2>
      ${children}
    </div>
    <button class="quiet close" aria-label="Close" onClick=${close}>✕</button>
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
  const [copied, setCopied] = useState();
  const field = useRef();

  // Over plain HTTP there is no clipboard API, only the older command.
  async function copy() {
    field.current.querySelector("input").select();
    const byApi = await navigator.clipboard?.writeText(value).then(() => true, () => false);
    setCopied(byApi || document.execCommand("copy"));
  }

  return html`<${Dialog} title=${title} onClose=${onClose}>
    <div ref=${field}>
      <${Field} label="Copy it now. It is shown only this once." value=${value} readOnly data-first
        onFocus=${(event) => event.target.select()} />
    </div>
    <div class="row">
      <button class="primary" onClick=${copy}>Copy</button>
      <button onClick=${onClose}>Done</button>
      <span role="status">${copied != null && (copied ? "Copied." : "Your browser refused. Copy the selected text.")}</span>
    </div>
  <//>`;
}
