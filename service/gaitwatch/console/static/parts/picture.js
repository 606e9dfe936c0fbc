// A camera's live picture. It is only asked for while it is on the screen.
import { get, path } from "../api.js";
import { who, words } from "../format.js";
import { useLoad } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../view.js";
import { toneOf } from "./states.js";

const PAUSE_MS = 90;
const NAME_KEPT_MS = 5000; // track numbers start again when a camera does

// `latest` has each track's latest decision.
export function LivePicture({ camera, latest = {} }) {
  const frame = useRef();
  const [onScreen, setOnScreen] = useState(false);
  useEffect(() => {
    const watcher = new IntersectionObserver((changes) => setOnScreen(changes.at(-1).isIntersecting));
    watcher.observe(frame.current);
    return () => watcher.disconnect();
  }, []);
  const wanted = onScreen && camera.state === "online";
  const load = async () => wanted && get(path`/cameras/${camera.id}/live`);
  const { data } = useLoad(load, [camera.id, wanted], wanted ? PAUSE_MS : 0);
  const decided = ({ track }) => Date.now() - latest[track]?.heardAt < NAME_KEPT_MS && latest[track];

  return html`<div ref=${frame} class="screen">${data
    ? html`<svg viewBox=${`0 0 ${data.size.join(" ")}`} role="img" aria-label=${`Live picture of ${camera.id}`}>
        <image href=${data.picture} width=${data.size[0]} height=${data.size[1]} />
        ${data.figures.map((figure) => html`
          <${Figure} key=${figure.track} figure=${figure} walk=${decided(figure)} size=${data.size} />`)}
      </svg>`
    : html`<p>${camera.state === "online" ? "Loading…" : words(camera.state)}</p>`}</div>`;
}

function Figure({ figure, walk, size }) {
  const [x, y, width, height] = figure.box;
  const unit = size[0] / 100;
  // A walk in progress is held to a stricter threshold, so it is too early to call anyone unknown.
  const label = walk?.subject || walk?.final ? who(walk) : words(figure.flaw ?? "measuring");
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
