import { download, get, send } from "../api.js";
import { moment, percent, who, words } from "../format.js";
import { useLoad, usePages, usePicture } from "../hooks.js";
import { Action, Dialog, Field, valuesOf } from "../parts/controls.js";
import { Badge, Empty, Heading, Loaded, Table } from "../parts/states.js";
import { EnrolledGait, Gait, Score } from "../parts/walk.js";
import { html, useState } from "../view.js";

const choices = (values, text = words) => [["", "Any"], ...values.map((value) => [value, text(value)])];
const utc = (local) => local && new Date(local).toISOString();

export function Events({ may, status }) {
  const [filters, setFilters] = useState({});
  const [reviews, setReviews] = useState({});
  const [open, setOpen] = useState();
  const cameras = useLoad(async () => (await get("/cameras")).items.map(({ id }) => id));
  const pages = usePages("/events", { ...filters, order: "newest" });

  function filter(event) {
    event.preventDefault();
    const values = valuesOf(event.currentTarget);
    setFilters({ ...values, subject: values.subject.trim(), since: utc(values.since), until: utc(values.until) });
  }

  function reviewed({ id, review }) {
    setReviews({ ...reviews, [id]: review });
    setOpen();
  }

  const columns = {
    Time: ({ time }) => moment(time),
    Camera: ({ camera }) => camera,
    Decision: ({ decision, reason }) => html`<${Badge} value=${decision} />
      ${decision === "inconclusive" && html`<small>${words(reason)}</small>`}`,
    Subject: (event) => (event.subject ? html`<strong>${who(event)}</strong>` : "–"),
    Score: (event) => (event.score == null ? "–" : html`<${Score} walk=${event} />`),
    Review: (event) => !event.subject ? "–" : html`<span class="row tight">
      ${event.review && html`<${Badge} value=${event.review} />`}
      ${may("operator") && html`<button class="quiet" onClick=${() => setOpen(event)}>Review</button>`}
    </span>`,
  };
  const empty = html`<${Empty} title="No events"><p>${Object.values(filters).some(Boolean)
    ? "None passes these filters."
    : `Each walk past a camera is listed here, for ${status.event_days} days.`}</p><//>`;

  return html`<${Heading} title="Events">
      <button onClick=${pages.reload}>Refresh</button>
      <${Action} onClick=${() => download("/events/export", filters, "events.csv")}>Export CSV<//>
    <//>
    <form class="card filters" aria-label="Filters" onChange=${filter} onSubmit=${filter}>
      <${Field} label="Camera" name="camera" options=${choices(cameras.data ?? [], String)} />
      <${Field} label="Subject's id" name="subject" type="search" />
      <${Field} label="Decision" name="decision" options=${choices(["match", "unknown", "inconclusive"])} />
      <${Field} label="Review" name="review" options=${choices(["pending", "confirmed", "rejected"])} />
      <${Field} label="From" name="since" type="datetime-local" />
      <${Field} label="Until" name="until" type="datetime-local" />
    </form>
    <${Loaded} state=${pages} empty=${empty}>${(events) => html`
      <${Table} label="Events" columns=${columns}
        rows=${events.map((event) => ({ ...event, review: reviews[event.id] ?? event.review }))} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>
    ${open && html`<${Review} event=${open} onReviewed=${reviewed} onClose=${() => setOpen()} />`}`;
}

function Review({ event, onReviewed, onClose }) {
  const { url, error } = usePicture(event.review !== "rejected" && `/events/${event.id}/preview`);
  const decide = (review) => () => send("PUT", `/events/${event.id}/review`, { review }).then(onReviewed);
  return html`<${Dialog} title=${`Was this ${who(event)}?`} onClose=${onClose}>
    <div class="gaits">
      <${Gait} preview=${url}>
        <strong>${error || event.review === "rejected" ? "Preview erased" : `Seen on ${event.camera}`}</strong>
        <small>${moment(event.time)}</small>
      <//>
      <${EnrolledGait} subject=${event.subject} walk=${event}>
        <strong>Enrolled</strong><${Score} walk=${event} />
      <//>
    </div>
    <p class="muted">
      Up to ${percent(event.far)} of strangers match someone on this camera. Rejecting erases the preview.
    </p>
    <div class="row">
      <${Action} class="primary" onClick=${decide("confirmed")}>Confirm match<//>
      <${Action} class="danger" onClick=${decide("rejected")}>Reject match<//>
    </div>
  <//>`;
}
