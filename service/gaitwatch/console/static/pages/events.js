import { download, get } from "../api.js";
import { moment, who, words } from "../format.js";
import { useCameras, usePages } from "../hooks.js";
import { useFilters } from "../navigation.js";
import { Action, Field } from "../parts/controls.js";
import { Filters, orAny, toQuery } from "../parts/filters.js";
import { Review, Reviewed } from "../parts/review.js";
import { Badge, Empty, Heading, Loaded, Table } from "../parts/states.js";
import { SubjectPicker, searchEvents, searchSubjects } from "../parts/subject-picker.js";
import { Done } from "../parts/teach.js";
import { RecordingLink, Score } from "../parts/walk.js";
import { html, useState } from "../view.js";

export function Events({ may, status }) {
  const [filters, setFilters] = useFilters();
  const [open, setOpen] = useState();
  const [done, setDone] = useState();
  const cameras = useCameras(0);
  const search = may("operator") ? searchSubjects : searchEvents;
  const pages = usePages("/events", filters, async () => ({ ...(await toQuery(filters, search)), order: "newest" }));
  const exportCsv = async () => download("/events/export", await toQuery(filters, search), "events.csv");
  const reread = (id) => get(`/events/${id}`).then(pages.update, pages.reload);

  function close(taught) {
    if (taught) setDone({ ...taught, id: open.id });
    setOpen();
    reread(open.id);
  }

  function undone() {
    setDone();
    reread(done.id);
  }

  const button = (event, text) => html`<button class="quiet" onClick=${() => setOpen(event)}>${text}</button>`;
  const columns = {
    Time: ({ time }) => moment(time),
    Camera: (event) => html`${event.camera}<${RecordingLink} event=${event} />`,
    Decision: ({ decision, reason }) => html`<${Badge} value=${decision} />
      ${decision === "inconclusive" && html`<small>${words(reason)}</small>`}`,
    Subject: (event) => !event.subject ? "–" : html`<strong>${who(event)}</strong>${event.name && html`<small>${event.subject}</small>`}`,
    Score: (event) => (event.score == null ? "–" : html`<${Score} walk=${event} />`),
    Review: (event) => html`<span class="row tight">
      <${Reviewed} event=${event} />
      ${event.subject ? may("operator") && button(event, "Review") : may("admin") && event.kept_until && button(event, "Say who")}
    </span>`,
  };
  const empty = html`<${Empty} title="No events"><p>${Object.keys(filters).length
    ? "None passes these filters."
    : `Each walk past a camera is listed here, for ${status.event_days} days.`}</p><//>`;

  return html`<${Heading} title="Events">
      <button onClick=${pages.reload}>Refresh</button>
      <${Action} onClick=${exportCsv}>Export CSV<//>
    <//>
    <${Filters} filters=${filters} onChange=${setFilters} error=${pages.error}>
      <${Field} label="Camera" name="camera" initial=${filters.camera} options=${orAny(cameras.data?.map(({ id }) => id))} />
      <${SubjectPicker} initial=${filters.subject} search=${search} />
      <${Field} label="Decision" name="decision" initial=${filters.decision} options=${orAny(["match", "unknown", "inconclusive"], words)} />
      <${Field} label="Review" name="review" initial=${filters.review} options=${orAny(["pending", "confirmed", "rejected"], words)} />
    <//>
    ${done && html`<${Done} key=${done} done=${done} onUndone=${undone} />`}
    <${Loaded} state=${pages} empty=${empty}>${(events) => html`
      <${Table} label="Events" columns=${columns} rows=${events} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>
    ${open && html`<${Review} listed=${open} mayTeach=${may("admin")} onClose=${close} />`}`;
}
