import { get, send } from "../api.js";
import { count } from "../format.js";
import { useLoad } from "../hooks.js";
import { Confirm, Field, Form, Secret } from "../parts/controls.js";
import { Empty, Failure, Heading, Loaded, Table } from "../parts/states.js";
import { html, useState } from "../view.js";

const DECISIONS = [["", "Any"], ["match", "Match"], ["unknown", "Unknown"], ["inconclusive", "Inconclusive"]];
const FILTERS = ["cameras", "subjects", "decisions"];

export function Webhooks({ status }) {
  const webhooks = useLoad(async () => (await get("/admin/webhooks")).items, [], 3000);
  const [made, setMade] = useState();

  async function add(values, form) {
    const filters = FILTERS.filter((name) => values[name].trim()).map((name) => [name, [values[name].trim()]]);
    setMade(await send("POST", "/admin/webhooks", { url: values.url, ...Object.fromEntries(filters) }));
    form.reset();
    webhooks.reload();
  }

  const columns = {
    Receiver: ({ origin }) => html`<strong>${origin}</strong>`,
    Sends: (webhook) => FILTERS.filter((name) => webhook[name])
      .map((name) => `${name}: ${webhook[name].join(", ") || "none"}`).join("; ") || "Every walk",
    Waiting: ({ pending, error }) => html`${count(pending, "event")}<small>${error}</small>`,
    Actions: ({ id, origin }) => html`<${Confirm} button="Remove" question=${`Stop sending to ${origin}?`}
      onConfirm=${() => send("DELETE", `/admin/webhooks/${id}`).then(webhooks.reload)}>Waiting events are not sent.<//>`,
  };
  const empty = html`<${Empty} title="No webhooks"><p>A webhook is sent each walk, signed, until it accepts it.</p><//>`;

  return html`<${Heading} title="Webhooks" />
    <${Failure} error=${status.mqtt_error && { message: `MQTT: ${status.mqtt_error}` }} />
    <div class="card">
      <${Form} inline button="Add webhook" onSubmit=${add}>
        <${Field} label="URL" name="url" type="url" required autocomplete="off" />
        <${Field} label="Only this camera" name="cameras" />
        <${Field} label="Only this subject" name="subjects" />
        <${Field} label="Decision" name="decisions" options=${DECISIONS} />
      <//>
    </div>
    <${Loaded} state=${webhooks} empty=${empty}>${(rows) => html`<${Table} label="Webhooks" columns=${columns} rows=${rows} />`}<//>
    ${made && html`<${Secret} title="Signing secret" value=${made.secret} onClose=${() => setMade()} />`}`;
}
