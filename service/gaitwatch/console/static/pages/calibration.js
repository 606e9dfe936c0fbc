import { get, path, send } from "../api.js";
import { count, moment, nameAndId, nameOf, percent, words } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { Action, Confirm, FarField, Field } from "../parts/controls.js";
import { Empty, Heading, Loaded, Table } from "../parts/states.js";
import { findSubject } from "../parts/subject-picker.js";
import { html, useState } from "../view.js";
import { CALIBRATION_PEOPLE, NewPerson, SUBJECTS, Subject, pageOf } from "./subject.js";

const TASKS = { identify: "Identify and cameras", verify: "Verify" };
const PLOT = { width: 440, height: 260, left: 58, right: 24, top: 12, bottom: 46 };

const share = (misses) => (misses == null ? "unknown" : percent(misses));
const rate = ({ misses, walks }) => (misses == null ? "Not measured" : `${percent(misses)} of ${count(walks, "walk")}`);

export const Calibration = ({ item, status }) =>
  item ? html`<${Subject} kind=${CALIBRATION_PEOPLE} id=${item} status=${status} />` : html`<${Overview} />`;

function Overview() {
  const state = useLoad(() => get("/admin/calibration"));
  const empty = html`<${Empty} title="Nothing to measure yet">
    <p><a href="#/subjects">Enrol people</a> with two or more walks each.</p>
  <//>`;
  return html`<${Heading} title="Calibration" />
    <${Guidance} />
    <${Loaded} state=${state}>${(report) => (report.curve.length ? html`<${Report} report=${report} reload=${state.reload} />` : empty)}<//>
    <${People} onChange=${state.reload} />`;
}

const Guidance = () => html`<section class="card stack tight">
  <h2>Which false-accept rate to choose</h2>
  <p>
    The false-accept rate is the share of strangers who are wrongly given someone's name. At 1%, up to one stranger in a
    hundred is. A lower rate names fewer strangers, and misses more of your subjects.
  </p>
  <p>
    Start at 1%. Choose 3% or 10% if a person checks every match and a miss is the greater harm. Choose less if many
    strangers pass: at 1%, 500 a day can give 5 false matches a day. Each camera and each check has its own rate.
  </p>
</section>`;

function People({ onChange }) {
  const pages = usePages(CALIBRATION_PEOPLE.list, {});
  const erase = (id) => send("DELETE", CALIBRATION_PEOPLE.list + path`/${id}`).then(pages.reload).then(onChange);
  const columns = {
    Person: (person) => html`<a href=${pageOf(CALIBRATION_PEOPLE, person.id)}>${nameAndId(person)}</a>`,
    Walks: ({ walk_count }) => walk_count,
    Added: ({ created_at }) => moment(created_at),
    Actions: (person) => html`<${Confirm} button="Erase" label=${`Erase ${person.id}`} question=${`Erase ${nameAndId(person)}?`}
      onConfirm=${() => erase(person.id)}>Their walks are erased for good.<//>`,
  };
  return html`<h2>Calibration people</h2>
    <div class="card stack">
      <p class="muted">
        Volunteers who stand for strangers. They are never named; their walks make the thresholds surer, and lower rates possible.
      </p>
      <${NewPerson} kind=${CALIBRATION_PEOPLE} button="Add" />
    </div>
    <${Loaded} state=${pages}>${(rows) => rows.length > 0 && html`
      <${Table} label="Calibration people" columns=${columns} rows=${rows} />
      ${pages.more && html`<${Action} onClick=${pages.more}>Show more<//>`}`}<//>`;
}

function Report({ report, reload }) {
  const distinct = (field) => [...new Set(report.curve.map((point) => point[field]))];
  const [view, setView] = useState(distinct("view")[0]);
  const [far, setFar] = useState(0.01);
  const points = report.curve.filter((point) => point.view === view);
  const columns = {
    Task: ({ task }) => TASKS[task],
    "False-accept rate": (point) => percent(point.far),
    Threshold: ({ threshold, basis }) => `${threshold.toFixed(2)} (${basis})`,
    "Misses on the same day": rate,
  };
  const link = (id) => html`<${SubjectLink} id=${id} />`;
  const pairs = { Subject: (pair) => link(pair.subjects[0]), "Looks like": (pair) => link(pair.subjects[1]) };

  return html`${report.advice.map((advice) => html`<p class="note plain">${advice}</p>`)}
    <div class="columns">
      <section class="card stack">
        <h2>What a false-accept rate costs</h2>
        <div class="row">
          <${FarField} rates=${distinct("far")} onChange=${(event) => setFar(Number(event.target.value))} />
          <${Field} label="View" options=${distinct("view").map((each) => [each, words(each)])}
            onChange=${(event) => setView(event.target.value)} />
        </div>
        <div class="row figures" role="status">${points.filter((point) => point.far === far).map((point) => html`
          <p><strong>${share(point.misses)}</strong><small>of walks missed: ${TASKS[point.task].toLowerCase()}</small></p>`)}
        </div>
        <p class="muted">
          Misses are counted between each subject's own walks of one day. Missed on another day or camera, identifying
          at 1%: ${rate(report.other_day).toLowerCase()}.
        </p>
        <p class="muted">
          The thresholds rest on ${count(report.people, "walker")}: the subjects and the calibration people who have walks.
          The site has ${count(report.subjects, "subject")}. The lowest rate that this supports is ${percent(report.lowest_far)}.
        </p>
      </section>
      <section class="card stack"><h2>This site's curve</h2><${Curve} points=${points} chosen=${far} /></section>
    </div>
    <${Table} label="Operating points" columns=${columns} rows=${points} id=${(point) => point.task + point.far} />
    <h2>Sources</h2>
    <${Sources} sources=${report.sources} reload=${reload} />
    <h2>Easily confused</h2>
    ${report.easily_confused.length
      ? html`<${Table} label="Easily confused" columns=${pairs} rows=${report.easily_confused} id=${JSON.stringify} />`
      : html`<p class="muted">No two subjects would pass as each other.</p>`}`;
}

function SubjectLink({ id }) {
  const { data } = useLoad(() => findSubject(id), [id]);
  return html`<a href=${pageOf(SUBJECTS, id)}>${nameOf(data ?? { id })}</a>`;
}

function Sources({ sources, reload }) {
  const erase = (source) => send("DELETE", path`/admin/sources/${source}`).then(reload);
  const columns = {
    Source: ({ source }) => source ?? "None given",
    People: ({ people }) => people,
    "Enrolled walks": ({ enrolled_walks }) => enrolled_walks,
    "Missed on the same day": ({ same_day }) => rate(same_day),
    "Missed on another day": ({ other_day }) => rate(other_day),
    "Passing walks": ({ source, passing_walks }) => html`<span class="row tight">${passing_walks}${passing_walks > 0 && html`
      <${Confirm} button="Erase" label=${`Erase what ${source} has learned`} question=${`Erase what ${source} has learned?`}
        onConfirm=${() => erase(source)}>It learns again from the next people who pass. Enrolled walks stay.<//>`}
    </span>`,
    Advice: ({ advice }) => advice ?? "–",
  };
  return html`<${Table} label="Sources" columns=${columns} rows=${sources} id=${({ source }) => source ?? ""} />`;
}

function Curve({ points, chosen }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const rates = [...new Set(points.map((point) => point.far))];
  const [low, high] = [Math.min(...rates), Math.max(...rates)].map(Math.log);
  const most = Math.ceil(5 * Math.max(...points.map((point) => point.misses ?? 0), 0.01)) / 5;
  const x = (far) => left + ((width - left - right) * (Math.log(far) - low)) / (high - low);
  const y = (misses) => height - bottom - ((height - top - bottom) * misses) / most;
  const line = (task) => points.filter((point) => point.task === task && point.misses != null);

  return html`<svg class="plot" viewBox=${`0 0 ${width} ${height}`} role="img"
      aria-label="Misses against the false-accept rate. The table below has the figures.">
    ${[0, 1, 2, 3, 4].map((step) => (step * most) / 4).map((misses) => html`
      <line class="grid" x1=${left} x2=${width - right} y1=${y(misses)} y2=${y(misses)} />
      <text x=${left - 8} y=${y(misses) + 4} text-anchor="end">${percent(misses)}</text>`)}
    ${rates.map((far) => html`<text x=${x(far)} y=${height - bottom + 18} text-anchor="middle">${percent(far)}</text>`)}
    <text x=${(left + width - right) / 2} y=${height - 4} text-anchor="middle">False-accept rate</text>
    <text transform=${`translate(10 ${(top + height - bottom) / 2}) rotate(-90)`} text-anchor="middle">Misses</text>
    <line class="chosen" x1=${x(chosen)} x2=${x(chosen)} y1=${top} y2=${height - bottom} />
    ${Object.entries(TASKS).map(([task, name], row) => html`<g class=${task}>
      <polyline points=${line(task).map((point) => [x(point.far), y(point.misses)]).join(" ")} />
      ${line(task).map((point) => html`<circle cx=${x(point.far)} cy=${y(point.misses)} r="3.5" />`)}
      <polyline points=${[width - 190, top + 14 + 18 * row, width - 166, top + 14 + 18 * row].join(" ")} />
      <text x=${width - 160} y=${top + 18 + 18 * row}>${name}</text>
    </g>`)}
  </svg>`;
}
