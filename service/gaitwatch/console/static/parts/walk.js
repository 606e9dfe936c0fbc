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

export function EnrolledGait({ subject, walk, children }) {
  const { url } = usePicture(path`/subjects/${subject}/preview`, { view_deg: walk.view_deg });
  return html`<${Gait} preview=${url}>${children}<//>`;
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
