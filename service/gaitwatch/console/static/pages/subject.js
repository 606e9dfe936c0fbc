import { download, get, path, send } from "../api.js";
import { count, moment, percent, words } from "../format.js";
import { useLoad } from "../hooks.js";
import { EnrolFromCamera } from "../parts/capture.js";
import { Action, Confirm, Field, Form } from "../parts/controls.js";
import { EnrolClips } from "../parts/enrol.js";
import { Heading, Loaded } from "../parts/states.js";
import { Gait } from "../parts/walk.js";
import { html } from "../view.js";

export const Views = ({ views }) => html`<span class="row tight">${Object.entries(views).map(([view, walks]) => html`
  <span class=${`badge ${walks ? "good" : "plain"}`}>${walks} ${view}</span>`)}</span>`;

export function Subject({ id, status }) {
  const route = path`/admin/subjects/${id}`;
  // A subject exists from their first walk on, so this page also serves for an id that is still free.
  const state = useLoad(async () => {
    const { items } = await get("/admin/subjects", { search: id, limit: 1000 });
    const subject = items.length < 1000 ? items.find((each) => each.id === id) : await get(route);
    return { subject, walks: subject ? (await get(`${route}/walks`)).items : [] };
  }, [id]);
  const subject = state.data?.subject;
  const erase = () => send("DELETE", route).then(() => (location.hash = "#/subjects"));

  return html`<a href="#/subjects">← Subjects</a>
    <${Heading} title=${subject?.name || id}>${subject && html`
      <${Action} onClick=${() => download(`${route}/export`, {}, "gaitwatch-export.zip")}>Export data<//>
      <${Confirm} button="Delete subject" question=${`Delete ${id}?`} onConfirm=${erase}>
        Their walks and the events that named them are erased for good.
      <//>`}<//>
    <${Loaded} state=${state}>${({ walks }) => subject
      ? html`<${Enrolled} subject=${subject} walks=${walks} route=${route} reload=${state.reload} />`
      : html`<p class="note plain">
          Not enrolled yet. Four walks make a good enrolment: from the side, both ways, with head and feet in view,
          and best where the person will be seen later.
        </p>`}<//>
    <div class="columns">
      <section class="card stack">
        <h2>Add walks from clips</h2>
        <${EnrolClips} subject=${id} onEnrolled=${state.reload} />
      </section>
      ${!status.verify_only && html`<section class="card stack">
        <h2>Add walks from a camera</h2>
        <${EnrolFromCamera} subject=${id} onEnrolled=${state.reload} />
      </section>`}
    </div>`;
}

function Enrolled({ subject, walks, route, reload }) {
  const rename = ({ name }) => send("PATCH", route, { name: name.trim() || null }).then(reload);
  return html`<section class="card stack">
    <div class="row apart ends">
      <div class="stack tight">
        <h2>${count(walks.length, "walk")}</h2>
        <${Views} views=${subject.views} />
        <small>Id: ${subject.id} · enrolled ${moment(subject.created_at)}</small>
      </div>
      <${Form} inline button="Save name" onSubmit=${rename}>
        <${Field} label="Name" name="name" maxlength="200" initial=${subject.name ?? ""} />
      <//>
    </div>
    ${subject.advice && html`<p class="note plain">${subject.advice}</p>`}
    <div class="gaits">${walks.map((walk, index) => html`<${Gait} key=${walk.id} preview=${walk.preview}>
      <strong>${words(walk.view)}, ${count(walk.cycles, "cycle")}</strong>
      <small>Quality ${percent(walk.quality)}${walk.source && ` · ${walk.source}`}</small>
      ${walk.doubt && html`<span class="badge warn">${words(walk.doubt)}</span>`}
      <${Confirm} button="Delete" label=${`Delete walk ${index + 1}`} question="Delete this walk?"
        onConfirm=${() => send("DELETE", `${route}/walks/${walk.id}`).then(reload)}>It is erased for good.<//>
    <//>`)}</div>
  </section>`;
}
