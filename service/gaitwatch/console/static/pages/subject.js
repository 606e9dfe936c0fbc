import { download, fieldFault, get, path, send } from "../api.js";
import { count, moment, nameAndId, percent, words } from "../format.js";
import { useLoad } from "../hooks.js";
import { leaveUnasked } from "../navigation.js";
import { EnrolFromCamera } from "../parts/capture.js";
import { Action, Confirm, Field, Form } from "../parts/controls.js";
import { EnrolClips } from "../parts/enrol.js";
import { Heading, Loaded } from "../parts/states.js";
import { Gait } from "../parts/walk.js";
import { html } from "../view.js";

export const Views = ({ views }) => html`<span class="row tight">${Object.entries(views).map(([view, walks]) => html`
  <span class=${`badge ${walks ? "good" : "plain"}`}>${walks} ${view}</span>`)}</span>`;

// Subjects and calibration people have the same routes, and the same page.
export const SUBJECTS = { list: "/admin/subjects", page: "#/subjects", title: "Subjects", noun: "subject" };
export const CALIBRATION_PEOPLE = { list: "/admin/calibration/people", page: "#/calibration", title: "Calibration", noun: "person" };

export const pageOf = (kind, id) => kind.page + path`/${id}`;

// Undefined for an id that is free.
async function personWith(kind, id) {
  const { items } = await get(kind.list, { search: id, limit: 1000 });
  return items.length < 1000 ? items.find((each) => each.id === id) : get(kind.list + path`/${id}`);
}

// Opens the page of someone new. A taken id is refused, or two people would become one.
export function NewPerson({ kind, button }) {
  async function open(values) {
    const id = values.id.trim().normalize();
    if (/^\.{0,2}$/.test(id)) throw fieldFault("id", "An id needs more than spaces and dots.");
    const taken = await personWith(kind, id);
    if (taken) throw fieldFault("id", `This id is taken by ${nameAndId(taken)}. To add walks to them, open them in the list.`);
    location.hash = pageOf(kind, id);
  }

  return html`<${Form} inline button=${button} onSubmit=${open}>
    <${Field} label=${`New ${kind.noun}'s id`} name="id" required maxlength="200" autocomplete="off" />
  <//>`;
}

export function Subject({ kind, id, status }) {
  const route = kind.list + path`/${id}`;
  // A subject exists from their first walk on, so this page also serves for an id that is still free.
  const state = useLoad(async () => {
    const subject = await personWith(kind, id);
    return { subject, walks: subject ? (await get(`${route}/walks`)).items : [] };
  }, [id]);
  const subject = state.data?.subject;
  const erase = () => send("DELETE", route).then(() => leaveUnasked(kind.page));

  return html`<a href=${kind.page}>← ${kind.title}</a>
    <${Heading} title=${subject?.name || id}>${subject && html`
      <${Action} onClick=${() => download(`${route}/export`, {}, "gaitwatch-export.zip")}>Export data<//>
      <${Confirm} button=${`Delete ${kind.noun}`} question=${`Delete ${nameAndId(subject)}?`} onConfirm=${erase}>
        Their walks and the events that named them are erased for good. Clips that are still being sent are dropped.
      <//>`}<//>
    <${Loaded} state=${state}>${({ walks }) => subject
      ? html`<${Enrolled} subject=${subject} walks=${walks} route=${route} reload=${state.reload} />`
      : html`<p class="note plain">
          Not enrolled yet. Four walks make a good enrolment: from the side, both ways, with head and feet in view,
          and best where the person will be seen later.
        </p>`}<//>
    ${state.data && html`<div class="columns">
      <section class="card stack">
        <h2>Add walks from clips</h2>
        <${EnrolClips} route=${route} exists=${Boolean(subject)} onEnrolled=${state.reload} />
      </section>
      ${kind === SUBJECTS && !status.verify_only && html`<section class="card stack">
        <h2>Add walks from a camera</h2>
        <${EnrolFromCamera} subject=${id} onEnrolled=${state.reload} />
      </section>`}
    </div>`}`;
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
      <small>${walk.file ?? (walk.event_id ? `From event ${walk.event_id}` : walk.filmed_at && "From a capture")}</small>
      <small>${walk.filmed_at ? `Filmed ${moment(walk.filmed_at)}` : `Added ${moment(walk.created_at)}`}</small>
      ${walk.doubt && html`<span class="badge warn">${words(walk.doubt)}</span>`}
      <${Confirm} button="Delete" label=${`Delete walk ${index + 1}`} question="Delete this walk?"
        onConfirm=${() => send("DELETE", `${route}/walks/${walk.id}`).then(reload)}>It is erased for good.<//>
    <//>`)}</div>
  </section>`;
}
