import { moment } from "../format.js";
import { usePages } from "../hooks.js";
import { Action, Field, Form } from "../parts/controls.js";
import { Empty, Heading, Loaded, Table } from "../parts/states.js";
import { html, useState } from "../view.js";

const COLUMNS = {
  Time: ({ time }) => moment(time),
  Key: ({ actor }) => actor,
  Action: ({ action }) => html`<code>${action}</code>`,
  Subject: ({ subject, subject_ref }) =>
    subject ?? (subject_ref ? html`<span class="muted">erased (${subject_ref.slice(0, 8)})</span>` : "–"),
  Details: ({ details }) => Object.entries(details).map(([name, value]) => `${name}: ${value}`).join(", ") || "–",
};

export function Audit() {
  const [filters, setFilters] = useState({});
  const pages = usePages("/admin/audit", filters);
  const empty = html`<${Empty} title="No entries"><p>Every enrolment, search, export and change is listed here.</p><//>`;
  return html`<${Heading} title="Audit log" />
    <div class="card">
      <${Form} inline button="Filter" onSubmit=${setFilters}>
        <${Field} label="Key's name" name="actor" />
        <${Field} label="Subject's id" name="subject" />
      <//>
    </div>
    <${Loaded} state=${pages} empty=${empty}>${(rows) => html`
      <${Table} label="Audit log" columns=${COLUMNS} rows=${rows} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>`;
}
