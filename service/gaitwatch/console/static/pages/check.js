import { fieldFault, upload } from "../api.js";
import { adviceOn, count, nameOf, percent, seconds, who, words } from "../format.js";
import { useAction, useObjectUrl, useUploads } from "../hooks.js";
import { Check, DropZone, FarField, Faults, Field, valuesOf } from "../parts/controls.js";
import { InputFields, Notices } from "../parts/input.js";
import { Badge, Failure, Heading, Progress, toneOf } from "../parts/states.js";
import { SubjectPicker, findSubject } from "../parts/subject-picker.js";
import { EnrolledGait, Gait, Score } from "../parts/walk.js";
import { html, useRef, useState } from "../view.js";

const CANDIDATES = 3;
const TASKS = [["identify", "Identify: who is it?"], ["verify", "Verify: is it this subject?"]];

// Only a walk that was compared with the subject, and fell short, speaks against the claim.
function verdict({ verified, combined, walks }, claim) {
  if (verified) return `Verified as ${nameOf(claim)}`;
  const wasRefused = (combined ? [combined] : walks).some((each) => each.reason === "below_threshold");
  return `${wasRefused ? "Not verified as" : "No decision on"} ${nameOf(claim)}`;
}

export function CheckClip({ status }) {
  const tasks = TASKS.slice(status.verify_only ? 1 : 0);
  const [task, setTask] = useState(tasks[0][0]);
  const [input, setInput] = useState({});
  const [samePerson, setSamePerson] = useState(false);
  const [clips, setClips] = useState([]);
  const [edits, setEdits] = useState(0);
  const form = useRef();
  const uploads = useUploads(({ files, task, query }, onProgress, signal) => upload(`/${task}`, files, query, onProgress, signal));

  const check = useAction(async (files) => {
    setClips(files);
    const { subject, far } = valuesOf(form.current);
    if (task === "verify" && !subject.trim()) throw fieldFault("subject", "Say whom the clip should show.");
    const claim = task === "verify" ? await findSubject(subject) : null;
    const query = { subject: claim?.id, far, ...input, top: CANDIDATES, previews: true, same_person: samePerson };
    uploads.clearFinished();
    for (const some of samePerson ? [files] : files.map((file) => [file])) uploads.start({ files: some, task, claim, query, edits });
  });

  // An answer is only shown beside the settings that it was asked with.
  function edit() {
    setEdits((before) => before + 1);
    check.forget();
  }

  const current = uploads.jobs.filter(({ job }) => job.edits === edits);
  return html`<${Heading} title="Check a clip" />
    <div class="card stack" onInput=${(event) => event.target.type === "file" || edit()}>
      <form ref=${form} class="row inline" onSubmit=${(event) => event.preventDefault()}>
        <${Field} label="Task" options=${tasks} onChange=${(event) => setTask(event.target.value)} />
        <${Faults.Provider} value=${check.error?.fields ?? {}}>${task === "verify" && html`<${SubjectPicker} />`}<//>
        <${FarField} lowest=${status.lowest_far} />
        ${clips.length > 0 && html`<div class="buttons">
          <button type="button" onClick=${() => check.run(clips)}>Check ${clips.length > 1 ? "them" : "it"} again</button>
        </div>`}
      </form>
      <${Check} label="All the walks are one person's: add them up, from one clip or several"
        onChange=${(event) => setSamePerson(event.target.checked)} />
      <${DropZone} label="Drop clips" multiple onFiles=${check.run} />
      <${InputFields} value=${input} onChange=${setInput} />
      ${!check.error?.fields && html`<${Failure} error=${check.error} />`}
    </div>
    ${uploads.jobs.length > 0 && !current.length && html`<p class="note plain" role="status">
      The settings have changed, so the last answer no longer holds. Check again, or drop other clips.
    </p>`}
    ${current.map(({ job, sent, result, error }) => result
      ? html`<${Result} key=${job} files=${job.files} claim=${job.claim} givenSpeed=${Number(job.query.speed) || 1} result=${result} />`
      : html`<section key=${job} class="card stack tight">
          <strong>${job.files.map((file) => file.name).join(", ")}</strong>
          ${sent != null && html`<${Progress} sent=${sent} />`}
          <${Failure} error=${error} />
          ${error && html`<div class="row"><button onClick=${() => uploads.start(job)}>Try again</button></div>`}
        </section>`)}`;
}

function Result({ files, claim, givenSpeed, result }) {
  const { combined } = result;
  const answer = claim && verdict(result, claim);
  const of = (file, stretches) => (files.length > 1 ? stretches.filter((each) => each.file === file.name) : stretches);
  return html`${combined && html`<${Combined} combined=${combined} answer=${answer} />`}
    ${files.map((file) => html`<${Clip} file=${file} walks=${of(file, result.walks)} skipped=${of(file, result.skipped)}
      notices=${of(file, result.notices)} givenSpeed=${givenSpeed} answer=${combined ? null : answer} />`)}`;
}

const Combined = ({ combined, answer }) => html`<section class="card stack">
  <div class="row">
    <h2 role="status">${count(combined.walks_counted, "walk")} together: ${answer ?? who(combined)}</h2>
    <${Badge} value=${combined.decision} />
  </div>
  ${combined.advice && html`<p class="muted">${combined.reason === "no_walk" ? "No usable walk was found." : adviceOn(combined)}</p>`}
  <div class="row">${combined.candidates.map((lead) => html`<div class="stack tight">
    <strong>${who(lead)}</strong><${Score} walk=${combined} lead=${lead} />
  </div>`)}</div>
</section>`;

function Clip({ file, walks, skipped, notices, givenSpeed, answer }) {
  const [video, player] = [useObjectUrl(file), useRef()];
  const [duration, setDuration] = useState(0);
  const stretches = [...walks, ...skipped];
  const end = Math.max(duration, ...stretches.map((each) => each.end_s), 0.1);
  const tracks = [...new Set(stretches.map((each) => each.track))];
  const label = (each) => (each.decision ? who(each) : words(each.reason));
  const place = (each) => ({ left: `${(100 * each.start_s) / end}%`, width: `${(100 * (each.end_s - each.start_s)) / end}%` });
  const summary = answer ?? count(walks.length, "walk");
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
  <p class="muted">${adviceOn(walk) ?? `Up to ${percent(walk.far)} of strangers would match too. Treat it as a lead.`}</p>
  <div class="gaits">
    <div class="probe"><${Gait} preview=${walk.preview}>
      <strong>This walk</strong><small>${count(walk.cycles, "cycle")}, quality ${percent(walk.quality)}</small>
    <//></div>
    ${walk.candidates.map((lead) => html`<${EnrolledGait} subject=${lead.subject} walk=${walk}>
      <strong>${who(lead)}</strong><${Score} walk=${walk} lead=${lead} />
    <//>`)}
  </div>
</section>`;
