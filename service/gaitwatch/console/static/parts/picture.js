// A camera's live picture. It is only asked for while it is on the screen.
import { get, path } from "../api.js";
import { clock, count, hours, who, words } from "../format.js";
import { useLoad } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../view.js";
import { toneOf } from "./states.js";
import { Zones, zonesOf } from "./zones.js";

const PAUSE_MS = 90;
const RESULTS_SHOWN = 3;

// `results` are the camera's recent decisions, oldest first. They stay on the picture after the person has left it.
export function LivePicture({ camera, results = [] }) {
  const frame = useRef();
  const [onScreen, setOnScreen] = useState(false);
  useEffect(() => {
    const watcher = new IntersectionObserver((changes) => setOnScreen(changes.at(-1).isIntersecting));
    watcher.observe(frame.current);
    return () => watcher.disconnect();
  }, []);
  const wanted = onScreen && camera.state === "online";
  const load = async () => wanted && get(path`/cameras/${camera.id}/live`);
  const { data, error } = useLoad(load, [camera.id, wanted], wanted ? PAUSE_MS : 0);
  const byTrack = new Map(results.map((walk) => [walk.track, walk]));
  const absence = error?.message ?? (camera.state === "online" ? "Loading…" : words(camera.state));

  return html`<div ref=${frame} class="screen">${data && !error
    ? html`<svg viewBox=${`0 0 ${data.size.join(" ")}`} role="img" aria-label=${`Live picture of ${camera.id}`}>
        <image href=${data.picture} width=${data.size[0]} height=${data.size[1]} />
        <${Zones} zones=${zonesOf(camera)} width=${data.size[0]} height=${data.size[1]} />
        ${data.figures.map((figure) => html`
          <${Figure} key=${figure.track} figure=${figure} walk=${byTrack.get(figure.track)} size=${data.size} />`)}
      </svg>`
    : html`<p>${absence}</p>`}
    <div class="results">${[...byTrack.values()].slice(-RESULTS_SHOWN).map((walk) => html`
      <span class=${`badge ${toneOf(walk.decision)}`}>${who(walk)} at ${clock(walk.time)}</span>`)}
    </div>
  </div>`;
}

// Everyone who sees a camera is told that it keeps passers-by's walks.
export const Keeping = ({ camera, linked }) => camera.keep_unknown_h > 0 && html`<small class="keeping">
  Keeps unnamed walks for ${hours(camera.keep_unknown_h)}:${" "}
  ${linked
    ? html`<a href=${path`#/unnamed?camera=${camera.id}`}>${count(camera.unnamed_walks, "walk")} waiting</a>`
    : `${count(camera.unnamed_walks, "walk")} waiting`}
</small>`;

function Figure({ figure, walk, size }) {
  const [x, y, width, height] = figure.box;
  const unit = size[0] / 100;
  const label = walk ? who(walk) : words(figure.flaw ?? "measuring");
  const middle = Math.min(Math.max(x + width / 2, label.length * unit), size[0] - label.length * unit);
  const barTop = Math.min(y + height + unit, size[1] - unit);
  return html`<g class=${`figure ${toneOf(walk?.decision)}`}>
    <path d=${figure.outline.map((corners) => `M${corners.join("L")}Z`).join("")} />
    <rect class="box" x=${x} y=${y} width=${width} height=${height} />
    <rect class="track" x=${middle - 5 * unit} y=${barTop} width=${10 * unit} height=${0.8 * unit} />
    <rect x=${middle - 5 * unit} y=${barTop} width=${10 * unit * (figure.cycles % 1)} height=${0.8 * unit} />
    <text x=${middle} y=${Math.max(y - 1.2 * unit, 3.5 * unit)} font-size=${3.2 * unit} stroke-width=${0.7 * unit}>
      ${label}
    </text>
  </g>`;
}
