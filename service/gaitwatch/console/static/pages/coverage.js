import { get, path } from "../api.js";
import { ZONE, count, day, nameOf, percent } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { Action } from "../parts/controls.js";
import { Empty, Heading, Loaded, Table } from "../parts/states.js";
import { html } from "../view.js";

const sum = (days, field) => days.reduce((total, each) => total + each[field], 0);
const named = (days) => `${percent(sum(days, "named") / sum(days, "walks"))} of ${count(sum(days, "walks"), "walk")} named`;

export function Coverage() {
  const state = useLoad(() => get("/admin/coverage", { utc_offset_min: -new Date().getTimezoneOffset() }));
  const subjects = usePages("/admin/subjects", {});
  const refresh = () => [state, subjects].forEach((each) => each.reload());
  const empty = html`<${Empty} title="No cameras yet"><p><a href="#/cameras">Add one</a> to see whom it knows.</p><//>`;

  return html`<${Heading} title="Coverage"><button onClick=${refresh}>Refresh</button><//>
    <${Loaded} state=${state}>${(report) => !report.cameras.length ? empty : html`
      <p class="muted">
        A camera names those best whom it has seen itself. A subject is covered on a camera with
        ${` ${count(report.walks_to_cover, "walk")}`} from it. Strangers count among the walks, and days are those of ${ZONE}.
      </p>
      <div class="columns">${report.cameras.map((each) => html`<${Camera} key=${each.camera} ...${each} subjects=${report.subjects} />`)}</div>
      <h2>Walks from each camera</h2>
      <${Loaded} state=${subjects} empty=${html`<p class="muted">Nobody is enrolled yet.</p>`}>${(rows) => html`
        <${Table} label="Walks from each camera" columns=${columnsOf(report)} rows=${rows} />
        ${subjects.more && html`<${Action} onClick=${subjects.more}>Show more<//>`}`}<//>`}<//>`;
}

function columnsOf({ cameras, walks_to_cover }) {
  const cell = (camera) => ({ sources }) => {
    const walks = Object.hasOwn(sources, camera) ? sources[camera] : 0;
    const tone = walks >= walks_to_cover ? "good" : walks ? "warn" : "plain";
    return html`<span class=${`badge ${tone}`}>${walks ? count(walks, "walk") : "None"}</span>`;
  };
  return {
    Subject: (subject) => html`<a href=${path`#/subjects/${subject.id}`}>${nameOf(subject)}</a>`,
    ...Object.fromEntries(cameras.map(({ camera }) => [`On ${camera}`, cell(camera)])),
  };
}

function Camera({ camera, covered, days, subjects }) {
  const text = (each) => `${day(each.day)}: ${each.walks ? named([each]) : "no walks"}`;
  return html`<section class="card stack tight" aria-label=${camera}>
    <div class="row apart">
      <h2>${camera}</h2>
      <a href=${path`#/unnamed?camera=${camera}`}>Teach it</a>
    </div>
    <p>${covered} of ${count(subjects, "subject")} covered</p>
    <small>${sum(days, "walks") ? named(days) : "No walks"} in ${days.length} days. Each bar is one day's share.</small>
    <ol class="bars">${days.map((each) => html`<li class=${each.walks ? "" : "idle"} title=${text(each)} aria-label=${text(each)}>
      <span style=${{ height: `${each.walks && (100 * each.named) / each.walks}%` }} />
    </li>`)}</ol>
    <div class="row apart"><small>${day(days[0].day)}</small><small>${text(days.at(-1))}</small></div>
  </section>`;
}
