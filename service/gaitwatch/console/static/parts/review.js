// One event, for a person to confirm, reject, or add to a subject.
import { get, send } from "../api.js";
import { moment, percent, who } from "../format.js";
import { useLoad, usePicture } from "../hooks.js";
import { html } from "../view.js";
import { Action, Dialog } from "./controls.js";
import { Badge, Loaded } from "./states.js";
import { AssignButton, AssignForm, assign } from "./teach.js";
import { EnrolledGait, EventGait, RecordingLink, Score } from "./walk.js";

export const Reviewed = ({ event }) => html`
  ${event.review && html`<span><${Badge} value=${event.review} />${event.reviewed_by && html`<small>by ${event.reviewed_by}</small>`}</span>`}
  ${event.taught && html`<span class="badge plain">Added to a subject</span>`}`;

// The event is read again, since someone else may have reviewed it after it was `listed`.
export function Review({ listed, mayTeach, onClose }) {
  const state = useLoad(() => get(`/events/${listed.id}`));
  return html`<${Dialog} title=${listed.subject ? `Was this ${who(listed)}?` : "Who was this?"} onClose=${() => onClose()}>
    <${Loaded} state=${state}>${(event) => html`
      <${Choices} event=${event} mayTeach=${mayTeach && Boolean(event.kept_until)} onClose=${onClose} />`}<//>
  <//>`;
}

function Choices({ event, mayTeach, onClose }) {
  const picture = usePicture(`/events/${event.id}/preview`);
  const isUnseen = !picture.url && picture.error?.problem?.code !== "no_preview";
  const review = (verdict) => send("PUT", `/events/${event.id}/review`, { review: verdict });
  const decide = (verdict) => () => review(verdict).then(() => onClose());

  // To say whose a matched walk is, is also to review the match. A rejection erases what an undo would need.
  async function assignTo(id, options) {
    const done = await assign([event.id], id, options);
    const isCorrection = event.subject && id !== event.subject;
    if (event.subject) await review(isCorrection ? "rejected" : "confirmed");
    onClose(isCorrection ? { ...done, text: `${done.text} The match is rejected.`, events: null } : done);
  }

  const form = html`<${AssignForm} onAssign=${assignTo} />`;
  return html`<div class="gaits">
      <${EventGait} picture=${picture}>
        <strong>Seen on ${event.camera}</strong>
        <small>${moment(event.time)}</small>
        <${RecordingLink} event=${event} />
      <//>
      ${event.subject && html`<${EnrolledGait} subject=${event.subject} walk=${event}>
        <strong>Enrolled</strong><${Score} walk=${event} />
      <//>`}
    </div>
    <div class="row tight"><${Reviewed} event=${event} /></div>
    ${!event.subject ? (mayTeach ? form : html`<p class="note plain">This walk is no longer kept.</p>`) : html`
      <p class="muted">
        Up to ${percent(event.far)} of strangers match someone on this camera. Rejecting erases the preview and the outlines.
        ${event.taught && " It does not take the walk back from the subject: an admin deletes it on their page."}
      </p>
      <div class="row">
        <${Action} disabled=${isUnseen} onClick=${decide("confirmed")}>Confirm match<//>
        <${Action} class="danger" onClick=${decide("rejected")}>Reject match<//>
        ${mayTeach && html`<${AssignButton} disabled=${isUnseen} onAssign=${(options) => assignTo(event.subject, options)}>
          Confirm, and add the walk
        <//>`}
      </div>
      ${mayTeach && html`<details><summary>It was someone else</summary>${form}</details>`}`}`;
}
