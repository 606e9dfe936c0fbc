import { get } from "../api.js";
import { moment, words } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { useFilters } from "../navigation.js";
import { Action, Field } from "../parts/controls.js";
import { Filters, orAny, toQuery } from "../parts/filters.js";
import { Empty, Heading, Loaded, Table } from "../parts/states.js";
import { SubjectPicker } from "../parts/subject-picker.js";
import { html } from "../view.js";

const SHOWN_REF_CHARS = 8;
// Those whose code does not say enough.
const ACTIONS = {
  "subject.delete": "Erased a person",
  "subject.enrol": "Added walks to a person",
  "walk.delete": "Erased a walk",
  "kept_walks.view": "Looked at unnamed walks",
  "kept_walks.dismiss": "Dismissed unnamed walks",
  "kept_walks.undo": "Undid an assignment or dismissal",
  "source.erase": "Erased a source's statistics",
};

const actionText = (action) => ACTIONS[action] ?? words(action.replace(".", ": "));

function Person({ subject, name, subject_ref }) {
  if (!subject_ref) return "–";
  const ref = subject_ref.slice(0, SHOWN_REF_CHARS);
  return html`${name || subject || html`<span class="muted">erased</span>`}
    <small>${name && `${subject} · `}<a href=${`#/audit?subject_ref=${ref}`}>${ref}</a></small>`;
}

const COLUMNS = {
  Time: ({ time }) => moment(time),
  Key: ({ actor }) => actor,
  Action: ({ action }) => html`${actionText(action)}<small><code>${action}</code></small>`,
  Subject: Person,
  Details: ({ details }) => Object.entries(details).map(([name, value]) => `${name}: ${value}`).join(", ") || "–",
};

export function Audit() {
  const [filters, setFilters] = useFilters();
  const choices = useLoad(() => get("/admin/audit/choices"));
  const pages = usePages("/admin/audit", filters, toQuery);
  const refresh = () => [choices, pages].forEach((each) => each.reload());
  // Erasures can always be asked for, since "none" is an answer too.
  const actions = [...new Set(["subject.delete", ...(choices.data?.actions ?? [])])];
  const empty = html`<${Empty} title="No entries"><p>${Object.keys(filters).length
    ? "None passes these filters."
    : "Every enrolment, search, export and change is listed here."}</p><//>`;

  return html`<${Heading} title="Audit log"><button onClick=${refresh}>Refresh</button><//>
    <${Filters} filters=${filters} onChange=${setFilters} error=${pages.error}>
      <${Field} label="Key" name="actor" initial=${filters.actor} options=${orAny(choices.data?.actors)} />
      <${Field} label="Action" name="action" initial=${filters.action} options=${orAny(actions, actionText)} />
      <${SubjectPicker} initial=${filters.subject} />
      <${Field} label="Reference" name="subject_ref" initial=${filters.subject_ref} maxlength="32" placeholder="Also of someone erased" />
    <//>
    <${Loaded} state=${pages} empty=${empty}>${(rows) => html`
      <${Table} label="Audit log" columns=${COLUMNS} rows=${rows} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>`;
}
