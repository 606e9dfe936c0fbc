import { path } from "../api.js";
import { count, moment } from "../format.js";
import { usePages } from "../hooks.js";
import { Action, Field, Form } from "../parts/controls.js";
import { Empty, Heading, Loaded, Table } from "../parts/states.js";
import { html, useState } from "../view.js";
import { Subject, Views } from "./subject.js";

export const Subjects = ({ item, status }) =>
  item ? html`<${Subject} key=${item} id=${item} status=${status} />` : html`<${List} status=${status} />`;

function List({ status }) {
  const [search, setSearch] = useState("");
  const pages = usePages("/admin/subjects", { search });
  const open = ({ id }) => (location.hash = path`#/subjects/${id.trim().normalize()}`);
  const columns = {
    Id: ({ id }) => html`<a href=${path`#/subjects/${id}`}>${id}</a>`,
    Name: ({ name }) => name || "–",
    Walks: ({ views }) => html`<${Views} views=${views} />`,
    Enrolled: ({ created_at }) => moment(created_at),
  };
  const empty = search
    ? html`<${Empty} title="Nobody found"><p>No id or name holds “${search}”.</p><//>`
    : html`<${Empty} title="Nobody is enrolled yet"><p>Type an id above, then add clips or use a camera.</p><//>`;

  return html`<${Heading} title="Subjects"><span class="muted">${count(status.subjects, "subject")}</span><//>
    <div class="card row apart ends">
      <${Form} inline button="Enrol" onSubmit=${open}>
        <${Field} label="New subject's id" name="id" required maxlength="200" pattern=".*[^ .].*" autocomplete="off" />
      <//>
      <${Field} label="Search" type="search" maxlength="200" onInput=${(event) => setSearch(event.target.value)} />
    </div>
    <${Loaded} state=${pages} empty=${empty}>${(rows) => html`
      <${Table} label="Subjects" columns=${columns} rows=${rows} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>`;
}
