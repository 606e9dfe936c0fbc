// Enrolment from clips: each file gets its own progress and its own outcome.
import { upload } from "../api.js";
import { count, seconds } from "../format.js";
import { useObjectUrl, useUploads } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../view.js";
import { DropZone } from "./controls.js";
import { Failure, Progress } from "./states.js";
import { Gait } from "./walk.js";
import { InputFields, Notices } from "./input.js";

const ERASED = ["subject_not_found", "subject_erased"];

// `exists` says whether the person at `route` is enrolled already.
export function EnrolClips({ route, exists, onEnrolled }) {
  const [input, setInput] = useState({});
  // The queue makes a person only if they were new when the files came, and only once, so that an erasure holds.
  const person = useRef({}).current;
  if (exists) person.isKnown = true;

  async function send(job, onProgress, signal) {
    if (person.erasure) throw person.erasure;
    const query = { ...job.input, ...job.choice, expect: person.isKnown ? "existing" : "new" };
    try {
      const result = await upload(`${route}/clips`, [job.file], query, onProgress, signal);
      person.isKnown = true;
      return result;
    } catch (error) {
      if (!ERASED.includes(error.problem?.code)) throw error;
      person.erasure = new Error("This person has been erased, so the clip was not enrolled.");
      throw person.erasure;
    } finally {
      if (!signal.aborted) onEnrolled();
    }
  }

  const { jobs, start: enrol } = useUploads(send);

  function add(files) {
    if (person.erasure) Object.assign(person, { erasure: null, isKnown: exists });
    files.forEach((file) => enrol({ file, input }));
  }

  // With the settings as they are now, since the user may have corrected them.
  const retry = (job, choice) => enrol(Object.assign(job, { input }), choice);

  return html`<div class="stack">
    <${DropZone} label="Drop clips of this person walking" multiple onFiles=${add} />
    <${InputFields} value=${input} onChange=${setInput} />
    ${jobs.map(({ job, choice, sent, result, error }) => html`<div class="job stack tight" aria-live="polite">
      <strong>${job.file.name}</strong>
      ${sent != null && html`<${Progress} sent=${sent} />`}
      ${result && html`<${Outcome} result=${result} />`}
      ${error?.problem?.walkers
        ? html`<${WalkerChoice} file=${job.file} walkers=${error.problem.walkers} onPick=${(track) => enrol(job, { track })} />`
        : html`<${Failure} error=${error} />`}
      ${error?.status != null && html`<div class="row">
        <button onClick=${() => retry(job, choice)}>Try again</button>
        ${error.problem?.forcible && html`<button onClick=${() => enrol(job, { ...choice, force: true })}>Enrol it anyway</button>`}
      </div>`}
    </div>`)}
  </div>`;
}

export function Outcome({ result }) {
  const added = result.walks.filter((walk) => !walk.duplicate).length;
  return html`<p class="note good">${added ? `Enrolled ${count(added, "walk")}.` : "This was enrolled before."}</p>
    ${result.warnings.map((warning) => html`<p class="note warn">${warning.advice}</p>`)}
    <${Notices} notices=${result.notices} />
    ${result.skipped.map((each) => html`<small>Skipped ${seconds(each.start_s)} to ${seconds(each.end_s)}: ${each.advice}</small>`)}`;
}

function WalkerChoice({ file, walkers, onPick }) {
  const video = useObjectUrl(file);
  return html`<p class="note warn">Several people are in view. Which one is the subject?</p>
    <div class="gaits">${walkers.map((walk, index) => html`<div class="stack tight">
      ${video && html`<${Still} video=${video} box=${walk.boxes[walk.boxes.length >> 1]} />`}
      <${Gait} preview=${walk.preview}>${seconds(walk.start_s)} to ${seconds(walk.end_s)}<//>
      <button onClick=${() => onPick(walk.track)}>Enrol walker ${index + 1}</button>
    </div>`)}</div>`;
}

// The walker as filmed, cut from the file on this computer. It stays hidden if the browser lacks the codec.
function Still({ video, box }) {
  const canvas = useRef();
  useEffect(() => {
    const player = Object.assign(document.createElement("video"), { src: video, muted: true, currentTime: box.t });
    player.onseeked = () => {
      const [side, size] = [1.2 * box.h, canvas.current?.width];
      const corner = [box.x + (box.w - side) / 2, box.y + (box.h - side) / 2];
      canvas.current?.getContext("2d").drawImage(player, ...corner, side, side, 0, 0, size, size);
      canvas.current?.removeAttribute("hidden");
    };
  }, [video]);
  return html`<canvas ref=${canvas} class="still" width="144" height="144" role="img" aria-label="The walker" hidden />`;
}
