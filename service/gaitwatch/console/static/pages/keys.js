import { get, path, send } from "../api.js";
import { moment, words } from "../format.js";
import { useLoad } from "../hooks.js";
import { Confirm, Field, Form, Secret } from "../parts/controls.js";
import { Heading, Loaded, Table } from "../parts/states.js";
import { html, useState } from "../view.js";

const ROLES = [
  ["viewer", "Viewer: sees cameras and events"],
  ["operator", "Operator: also checks clips and reviews"],
  ["admin", "Admin: does everything"],
];

export function Keys() {
  const keys = useLoad(async () => (await get("/admin/keys")).items);
  const [made, setMade] = useState();

  async function create({ name, role }) {
    setMade(await send("POST", "/admin/keys", { name: name.trim() || name, role }));
    keys.reload();
  }

  const columns = {
    Name: ({ name }) => html`<strong>${name}</strong>`,
    Role: ({ role }) => words(role),
    Made: ({ created_at }) => (created_at ? moment(created_at) : "Set by GAITWATCH_ADMIN_KEY"),
    Actions: ({ name, created_at }) => !created_at ? "–" : html`<${Confirm} button="Revoke" question=${`Revoke ${name}?`}
      onConfirm=${() => send("DELETE", path`/admin/keys/${name}`).then(keys.reload)}>The key stops working at once.<//>`,
  };

  return html`<${Heading} title="Keys" />
    <div class="card">
      <${Form} key=${made?.key} inline button="Make key" onSubmit=${create}>
        <${Field} label="Name" name="name" required maxlength="100" autocomplete="off" />
        <${Field} label="Role" name="role" options=${ROLES} />
      <//>
    </div>
    <${Loaded} state=${keys}>${(rows) => html`<${Table} label="Keys" columns=${columns} rows=${rows} id=${(key) => key.name} />`}<//>
    ${made && html`<${Secret} title=${`Key for ${made.name}`} value=${made.key} onClose=${() => setMade()} />`}`;
}
