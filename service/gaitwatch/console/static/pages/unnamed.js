import { get } from "../api.js";
import { adviceOn, count, hours, moment, who } from "../format.js";
import { useCameras, useLoad, usePicture } from "../hooks.js";
import { useFilters } from "../navigation.js";
import { Action, Check, Dialog, Field } from "../parts/controls.js";
import { orAny } from "../parts/filters.js";
import { Empty, Heading, Loaded } from "../parts/states.js";
import { AssignButton, AssignForm, Done, assign, dismiss } from "../parts/teach.js";
import { EnrolledGait, EventGait, RecordingLink, Score } from "../parts/walk.js";
import { html, useState } from "../view.js";

const GROUPS_AT_ONCE = 10;
const UNDOS_SHOWN = 3;

const idsOf = (group) => group.events.map(({ id }) => id);

export function Unnamed() {
  const [filters, setFilters] = useFilters();
  const cameras = useCameras(0);
  const [round, setRound] = useState(0);
  // Each step changes the leads of every group, so none of the old ones is left to click.
  const state = useLoad(() => get("/admin/kept-walks", filters), [filters, round]);
  const [steps, setSteps] = useState([]);
  const [shown, setShown] = useState(GROUPS_AT_ONCE);

  function record(change) {
    setSteps(change);
    setRound((before) => before + 1);
  }

  const onDone = (done) => record((all) => [done, ...all].slice(0, UNDOS_SHOWN));
  const keeping = cameras.data?.filter((camera) => camera.keep_unknown_h > 0) ?? [];
  const empty = html`<${Empty} title="No unnamed walks"><p>${keeping.length
    ? `They are kept from ${keeping.map((camera) => `${camera.id} for ${hours(camera.keep_unknown_h)}`).join(", and from ")}.`
    : html`No camera keeps them. To teach one, <a href="#/cameras">edit it</a> and have it keep unnamed walks for a while.`}
  </p><//>`;

  return html`<${Heading} title="Unnamed walks"><button onClick=${state.reload}>Refresh</button><//>
    <div class="card row apart ends">
      <p class="muted lede">
        Say whose these walks are, and the camera will know them next time. A resemblance is only a lead: check the time
        and the recording, and untick a walk that is someone else's. Each step can be undone for ten minutes.
      </p>
      <${Field} label="Camera" options=${orAny(cameras.data?.map(({ id }) => id))} initial=${filters.camera}
        onChange=${(event) => setFilters({ camera: event.target.value })} />
    </div>
    ${steps.map((done) => html`<${Done} key=${done} done=${done}
      onUndone=${() => record((all) => all.filter((each) => each !== done))} />`)}
    <${Loaded} state=${state}>${({ groups, waiting }) => !groups.length ? empty : html`
      <small>${count(waiting, "walk")} waiting. Shown: the latest ${groups.flatMap(idsOf).length}, in ${count(groups.length, "group")}.</small>
      ${groups.slice(0, shown).map((group) => html`<${Group} key=${idsOf(group).join()} group=${group} onDone=${onDone} />`)}
      ${groups.length > shown && html`<button onClick=${() => setShown(shown + GROUPS_AT_ONCE)}>Show more</button>`}`}<//>`;
}

function Group({ group, onDone }) {
  const { camera, events, combined } = group;
  const [ticked, setTicked] = useState(idsOf(group));
  const [asking, setAsking] = useState(false);
  const tick = (id, isOn) => setTicked((all) => (isOn ? [...all, id] : all.filter((each) => each !== id)));
  const assignTo = (id, options) => assign(ticked, id, options).then(onDone);
  const title = `${count(events.length, "walk")} on ${camera}`;

  return html`<article class="card stack" aria-label=${title}>
    <div class="row apart">
      <h2>${title}</h2>
      <span class="row">
        <button onClick=${() => setAsking(true)}>${combined.candidates.length ? "Someone else…" : "Say who…"}</button>
        <${Action} onClick=${() => dismiss(ticked).then(onDone)}>Dismiss<//>
      </span>
    </div>
    <div class="columns">
      <div class="gaits">${events.map((event) => html`<${Walk} key=${event.id} event=${event} onTick=${tick} />`)}</div>
      <div class="stack tight">
        <h3>Likeliest subjects</h3>
        ${combined.reason !== "below_threshold" && html`<small>${adviceOn(combined)}</small>`}
        <div class="gaits">${combined.candidates.map((lead) => html`
          <${EnrolledGait} key=${lead.subject} subject=${lead.subject} walk=${events[0]}>
            <strong>${who(lead)}</strong>${lead.name && html`<small>${lead.subject}</small>`}
            <${Score} walk=${combined} lead=${lead} />
            <${AssignButton} class="assign" onAssign=${(options) => assignTo(lead.subject, options)}>This is ${who(lead)}<//>
          <//>`)}
        </div>
      </div>
    </div>
    ${asking && html`<${Dialog} title=${`Who made ${count(ticked.length, "walk")}?`} onClose=${() => setAsking(false)}>
      <${AssignForm} onAssign=${assignTo} />
    <//>`}
  </article>`;
}

const Walk = ({ event, onTick }) => html`<${EventGait} picture=${usePicture(`/events/${event.id}/preview`)}>
  <${Check} label=${moment(event.time)} defaultChecked onChange=${({ target }) => onTick(event.id, target.checked)} />
  <${RecordingLink} event=${event} />
<//>`;
