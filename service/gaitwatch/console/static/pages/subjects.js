import { get } from "../api.js";
import { count, moment } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { timeLeft } from "../parts/capture.js";
import { Action, Field } from "../parts/controls.js";
import { Empty, Heading, Loaded, Table } from "../parts/states.js";
import { html, useState } from "../view.js";
import { NewPerson, SUBJECTS, Subject, Views, pageOf } from "./subject.js";

export const Subjects = ({ item, status }) =>
  item ? html`<${Subject} kind=${SUBJECTS} id=${item} status=${status} />` : html`<${List} status=${status} />`;

function List({ status }) {
  const [search, setSearch] = useState("");
  const pages = usePages("/admin/subjects", { search });
  const captures = useLoad(async () => (await get("/admin/captures")).items, [], 5000);
  const columns = {
    Id: ({ id }) => html`<a href=${pageOf(SUBJECTS, id)}>${id}</a>`,
    Name: ({ name }) => name || "–",
    Walks: ({ views }) => html`<${Views} views=${views} />`,
    Enrolled: ({ created_at }) => moment(created_at),
  };
  const empty = search
    ? html`<${Empty} title="Nobody found"><p>No id or name holds “${search}”.</p><//>`
    : html`<${Empty} title="Nobody is enrolled yet"><p>Type an id above, then add clips or use a camera.</p><//>`;

  return html`<${Heading} title="Subjects"><span class="muted">${count(status.subjects, "subject")}</span><//>
    ${captures.data?.map((capture) => html`<p class="note warn">
      ${capture.camera} is capturing walks for <a href=${pageOf(SUBJECTS, capture.subject)}>${capture.subject}</a>: ${timeLeft(capture)}.
    </p>`)}
    <div class="card row apart inline">
      <${NewPerson} kind=${SUBJECTS} button="Enrol" />
      <${Field} label="Search" type="search" maxlength="200" onInput=${(event) => setSearch(event.target.value)} />
    </div>
    <${Loaded} state=${pages} empty=${empty}>${(rows) => html`
      <${Table} label="Subjects" columns=${columns} rows=${rows} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>`;
}
