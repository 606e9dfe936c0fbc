// Pictures of walks, and scores against their threshold.
import { path } from "../api.js";
import { strength } from "../format.js";
import { usePicture } from "../hooks.js";
import { html } from "../view.js";

// A preview is a row of tiles. The style sheet shows the first, and steps through the rest.
export function Gait({ preview, children }) {
  const tile = (kind, text) => html`<span class=${`tile ${kind}`}>${preview && html`<img src=${preview} alt=${text} />`}</span>`;
  return html`<figure class="gait">
    <div>${tile("still", "Energy image")}${tile("moving", "Moving silhouette")}</div>
    <figcaption>${children}</figcaption>
  </figure>`;
}

// Shows an event's `picture`, from usePicture, or else why it cannot.
export function EventGait({ picture, children }) {
  const { url, error, reload } = picture;
  const isGone = error?.problem?.code === "no_preview";
  return html`<${Gait} preview=${url}>
    ${children}
    ${isGone && html`<small>The preview has been erased.</small>`}
    ${error && !isGone && html`<small class="fault" role="alert">The preview did not load. ${error.message}</small>
      <button type="button" class="quiet" onClick=${reload}>Try again</button>`}
  <//>`;
}

export const RecordingLink = ({ event }) => event.recording_url &&
  html`<small><a href=${event.recording_url} target="_blank" rel="noopener noreferrer">Open recording</a></small>`;

export function EnrolledGait({ subject, walk, children }) {
  const { url, error } = usePicture(path`/subjects/${subject}/preview`, { view_deg: walk.view_deg });
  return html`<${Gait} preview=${url}>${children}${error && html`<small class="fault">${error.message}</small>`}<//>`;
}

// `lead` is a candidate of `walk`, or the walk itself.
export function Score({ walk, lead = walk }) {
  const [{ score, stranger_chance: chance }, { threshold }] = [lead, walk];
  const span = 2 * Math.max(threshold, 0.1);
  const place = (value) => `${Math.min(Math.max((100 * value) / span, 1), 100)}%`;
  return html`<span class="score">
    <span class="meter" aria-hidden="true">
      <span class=${score >= threshold ? "fill passed" : "fill"} style=${{ width: place(score) }} />
      <span class="mark" style=${{ left: place(threshold) }} />
    </span>
    <small>${score.toFixed(2)}, needs ${threshold.toFixed(2)}</small>
    ${chance != null && html`<small>${strength(chance, walk.lowest_far)}</small>`}
  </span>`;
}
