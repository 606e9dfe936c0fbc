import { upload } from "../api.js";
import { count, percent, seconds, who, words } from "../format.js";
import { useAction, useObjectUrl } from "../hooks.js";
import { Check, DropZone, FarField, Field, valuesOf } from "../parts/controls.js";
import { InputFields, Notices } from "../parts/input.js";
import { Badge, Failure, Heading, Progress, toneOf } from "../parts/states.js";
import { EnrolledGait, Gait, Score } from "../parts/walk.js";
import { html, useRef, useState } from "../view.js";

const CANDIDATES = 3;
const TASKS = [["identify", "Identify: who is it?"], ["verify", "Verify: is it this subject?"]];

const verdict = (verified) => (verified ? "Verified" : "Not verified");

export function CheckClip({ status }) {
  const tasks = TASKS.slice(status.verify_only ? 1 : 0);
  const [task, setTask] = useState(tasks[0][0]);
  const [input, setInput] = useState({});
  const [samePerson, setSamePerson] = useState(false);
  const [sent, setSent] = useState(0);
  const form = useRef();
  const action = useAction(async (files) => {
    if (!form.current.reportValidity()) return null;
    const query = { ...valuesOf(form.current), ...input, top: CANDIDATES, previews: true, same_person: samePerson };
    setSent(0);
    return { files, speed: Number(input.speed) || 1, ...(await upload(`/${task}`, files, query, setSent)) };
  });
  const { result } = action;

  return html`<${Heading} title="Check a clip" />
    <div class="card stack">
      <form ref=${form} class="row ends" onSubmit=${(event) => event.preventDefault()}>
        <${Field} label="Task" options=${tasks} onChange=${(event) => setTask(event.target.value)} />
        ${task === "verify" && html`<${Field} label="Subject's id" name="subject" required />`}
        <${FarField} />
        ${result && html`<button type="button" onClick=${() => action.run(result.files)}>Check it again</button>`}
      </form>
      <${Check} label="All the walks are one person's: add them up, from one clip or several"
        onChange=${(event) => setSamePerson(event.target.checked)} />
      <${DropZone} label="Drop a clip from a fixed camera" multiple=${samePerson} onFiles=${action.run} />
      <${InputFields} value=${input} onChange=${setInput} />
      ${action.busy && html`<${Progress} sent=${sent} />`}
      <${Failure} error=${action.error} />
    </div>
    ${result && html`<${Result} result=${result} />`}`;
}

function Result({ result }) {
  const { files, combined, verified } = result;
  const of = (file, stretches) => (files.length > 1 ? stretches.filter((each) => each.file === file.name) : stretches);
  return html`${combined && html`<${Combined} combined=${combined} verified=${verified} />`}
    ${files.map((file) => html`<${Clip} file=${file} walks=${of(file, result.walks)} skipped=${of(file, result.skipped)}
      notices=${of(file, result.notices)} givenSpeed=${result.speed} verified=${combined ? null : verified} />`)}`;
}

const Combined = ({ combined, verified }) => html`<section class="card stack">
  <div class="row">
    <h2 role="status">
      ${count(combined.walks_counted, "walk")} together: ${verified == null ? who(combined) : verdict(verified)}
    </h2>
    <${Badge} value=${combined.decision} />
  </div>
  ${combined.advice && html`<p class="muted">${combined.advice}</p>`}
  <div class="row">${combined.candidates.map((lead) => html`<div class="stack tight">
    <strong>${lead.subject}</strong><${Score} walk=${combined} lead=${lead} />
  </div>`)}</div>
</section>`;

function Clip({ file, walks, skipped, notices, givenSpeed, verified }) {
  const [video, player] = [useObjectUrl(file), useRef()];
  const [duration, setDuration] = useState(0);
  const stretches = [...walks, ...skipped];
  const end = Math.max(duration, ...stretches.map((each) => each.end_s), 0.1);
  const tracks = [...new Set(stretches.map((each) => each.track))];
  const label = (each) => (each.decision ? who(each) : words(each.reason));
  const place = (each) => ({ left: `${(100 * each.start_s) / end}%`, width: `${(100 * (each.end_s - each.start_s)) / end}%` });
  const summary = verified == null ? count(walks.length, "walk") : verdict(verified);
  // A corrected clip's times are true ones, and the player's are the file's.
  const speed = notices.find((notice) => notice.code === "corrected")?.options.speed ?? givenSpeed;
  const loaded = ({ target }) => setDuration(Number.isFinite(target.duration) ? target.duration * speed : 0);

  return html`<section class="card stack">
      <h2 role="status">${summary} in ${file.name}</h2>
      <video ref=${player} src=${video} controls muted hidden=${!duration} onLoadedMetadata=${loaded} />
      <div class="timeline" role="group" aria-label="Timeline">
        ${tracks.map((track) => html`<div class="lane">
          ${stretches.filter((each) => each.track === track).map((each) => html`
            <button class=${each.decision ? toneOf(each.decision) : "skipped"} style=${place(each)}
              title=${`${label(each)}, from ${seconds(each.start_s)}`}
              onClick=${() => (player.current.currentTime = each.start_s / speed)}>${label(each)}</button>`)}
        </div>`)}
        <div class="row apart"><small>0 s</small><small>${seconds(end)}</small></div>
      </div>
      <${Notices} notices=${notices} />
      ${skipped.map((each) => html`<p class="note warn">
        Skipped ${seconds(each.start_s)} to ${seconds(each.end_s)}. ${each.advice}
      </p>`)}
    </section>
    ${walks.map((walk) => html`<${Walk} walk=${walk} />`)}`;
}

const Walk = ({ walk }) => html`<section class="card stack">
  <div class="row">
    <h2>${seconds(walk.start_s)} to ${seconds(walk.end_s)}${walk.subject && `: ${who(walk)}`}</h2>
    <${Badge} value=${walk.decision} />
  </div>
  <p class="muted">${walk.advice ?? `Up to ${percent(walk.far)} of strangers would match too. Treat it as a lead.`}</p>
  <div class="gaits">
    <div class="probe"><${Gait} preview=${walk.preview}>
      <strong>This walk</strong><small>${count(walk.cycles, "cycle")}, quality ${percent(walk.quality)}</small>
    <//></div>
    ${walk.candidates.map((lead) => html`<${EnrolledGait} subject=${lead.subject} walk=${walk}>
      <strong>${lead.subject}</strong><${Score} walk=${walk} lead=${lead} />
    <//>`)}
  </div>
</section>`;
