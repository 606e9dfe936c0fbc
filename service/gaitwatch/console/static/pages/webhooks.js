import { get, send } from "../api.js";
import { moment, nameOf, words } from "../format.js";
import { useAction, useCameras, useLoad } from "../hooks.js";
import { Confirm, Field, Form, Secret } from "../parts/controls.js";
import { orAny } from "../parts/filters.js";
import { Empty, Failure, Heading, Loaded, Table } from "../parts/states.js";
import { SubjectPicker, findSubject } from "../parts/subject-picker.js";
import { html, useState } from "../view.js";

const DECISIONS = orAny(["match", "unknown", "inconclusive"], words);

export function Webhooks({ status }) {
  const webhooks = useLoad(async () => (await get("/admin/webhooks")).items, [], 3000);
  const cameras = useCameras(5000).data?.map(({ id }) => id);
  const [made, setMade] = useState();

  async function add({ name, url, camera, subject, decision }) {
    const person = subject.trim() && (await findSubject(subject)).id;
    const filters = Object.entries({ cameras: camera, subjects: person, decisions: decision }).filter(([, value]) => value);
    const lists = Object.fromEntries(filters.map(([filter, value]) => [filter, [value]]));
    setMade(await send("POST", "/admin/webhooks", { name: name.trim() || null, url: url.trim(), ...lists }));
    webhooks.reload();
  }

  const columns = {
    Receiver: ({ name, origin }) => html`<strong>${name ?? origin}</strong>${name && html`<small>${origin}</small>`}`,
    Sends: (webhook) => html`<${Sends} webhook=${webhook} known=${cameras} />`,
    Deliveries: ({ delivered, failed, pending, last_delivery_at, error }) => html`
      ${delivered} delivered, ${pending} waiting
      <small>Failed tries: ${failed}. Last delivery: ${last_delivery_at ? moment(last_delivery_at) : "never"}.</small>
      <small class="fault">${error}</small>`,
    Actions: ({ id, name, origin }) => html`<${Test} id=${id}>
      <${Confirm} button="Remove" question=${`Stop sending to ${name ?? origin}?`}
        onConfirm=${() => send("DELETE", `/admin/webhooks/${id}`).then(webhooks.reload)}>Waiting events are not sent.<//>
    <//>`,
  };
  const empty = html`<${Empty} title="No webhooks"><p>A webhook is sent each walk, signed, until it accepts it.</p><//>`;

  // A new key empties the form once its webhook is made.
  return html`<${Heading} title="Webhooks" />
    <${Failure} error=${status.mqtt_error && { message: `MQTT: ${status.mqtt_error}` }} />
    <div class="card">
      <${Form} key=${made?.id} inline button="Add webhook" onSubmit=${add}>
        <${Field} label="Name" name="name" maxlength="100" autocomplete="off" placeholder="Optional" />
        <${Field} label="URL" name="url" inputmode="url" required autocomplete="off" placeholder="https://host/path" />
        <${Field} label="Only this camera" name="camera" options=${orAny(cameras)} />
        <${SubjectPicker} label="Only this subject" />
        <${Field} label="Decision" name="decision" options=${DECISIONS} />
      <//>
    </div>
    <${Loaded} state=${webhooks} empty=${empty}>${(rows) => html`<${Table} label="Webhooks" columns=${columns} rows=${rows} />`}<//>
    ${made && html`<${Secret} title="Signing secret" value=${made.secret} onClose=${() => setMade()} />`}`;
}

// `known` has the site's cameras.
function Sends({ webhook: { cameras, subjects, decisions }, known }) {
  const names = useLoad(async () => Promise.all((subjects ?? []).map((id) => findSubject(id).then(nameOf))), [subjects]);
  const gone = cameras?.filter((camera) => known && !known.includes(camera)) ?? [];
  const parts = [
    subjects?.length > 0 && `of ${(names.data ?? subjects).join(", ")}`,
    cameras && `on ${cameras.join(", ")}`,
    decisions && `(${decisions.join(", ")})`,
  ].filter(Boolean);
  if (subjects?.length === 0) return html`<span class="fault">Nothing: its subjects have been erased.</span>`;
  return html`${parts.length ? `Walks ${parts.join(" ")}` : "Every walk"}
    ${gone.length > 0 && html`<small class="fault">There is no camera ${gone.join(" or ")} any more.</small>`}`;
}

function Test({ id, children }) {
  const { run, busy, result, error } = useAction(() => send("POST", `/admin/webhooks/${id}/test`));
  const fault = error?.message ?? result?.error;
  return html`<span class="row tight">
      <button class="quiet" aria-busy=${busy} onClick=${() => run()}>Send a test</button>${children}
    </span>
    <small class=${fault ? "fault" : ""} role="status">${fault ?? (result && `It works: the receiver answered ${result.status}.`)}</small>`;
}
