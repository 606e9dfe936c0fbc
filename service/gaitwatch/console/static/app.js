// Signs in, and shows the page that the address names.
import { fieldFault, get, send, session } from "./api.js";
import { useLoad } from "./hooks.js";
import { mayLeave, place } from "./navigation.js";
import { Audit } from "./pages/audit.js";
import { Calibration } from "./pages/calibration.js";
import { Cameras } from "./pages/cameras.js";
import { CheckClip } from "./pages/check.js";
import { Coverage } from "./pages/coverage.js";
import { Events } from "./pages/events.js";
import { Keys } from "./pages/keys.js";
import { Live } from "./pages/live.js";
import { Subjects } from "./pages/subjects.js";
import { Unnamed } from "./pages/unnamed.js";
import { Webhooks } from "./pages/webhooks.js";
import { Action, Field, Form } from "./parts/controls.js";
import { Loaded } from "./parts/states.js";
import { html, render, useEffect, useRef, useState } from "./view.js";

const ROLES = ["viewer", "operator", "admin"];
const PAGES = [
  { name: "live", title: "Live", role: "viewer", Page: Live },
  { name: "events", title: "Events", role: "viewer", Page: Events },
  { name: "check", title: "Check a clip", role: "operator", Page: CheckClip },
  { name: "unnamed", title: "Unnamed walks", role: "admin", Page: Unnamed },
  { name: "coverage", title: "Coverage", role: "admin", Page: Coverage },
  { name: "subjects", title: "Subjects", role: "admin", Page: Subjects },
  { name: "cameras", title: "Cameras", role: "admin", Page: Cameras },
  { name: "calibration", title: "Calibration", role: "admin", Page: Calibration },
  { name: "webhooks", title: "Webhooks", role: "admin", Page: Webhooks },
  { name: "keys", title: "Keys", role: "admin", Page: Keys },
  { name: "audit", title: "Audit log", role: "admin", Page: Audit },
];

const Brand = () => html`<span class="brand"><img src="console/icon.svg" alt="" />gaitwatch</span>`;

function useWindowEvent(name, listener) {
  useEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  }, []);
}

function App() {
  const [signedIn, setSignedIn] = useState(Boolean(session.key()));
  const [reason, setReason] = useState();
  useWindowEvent("signed-out", ({ detail }) => {
    setReason(detail);
    setSignedIn(false);
  });
  return signedIn ? html`<${Session} />` : html`<${SignIn} reason=${reason} onSignedIn=${() => setSignedIn(true)} />`;
}

function SignIn({ reason, onSignedIn }) {
  const [hasTried, setHasTried] = useState(false);
  async function signIn({ key }) {
    setHasTried(true);
    session.start(key.trim());
    await get("/me").catch((error) => Promise.reject(error.status === 401 ? fieldFault("key", "This key is not valid.") : error));
    onSignedIn();
  }

  return html`<main class="sign-in card stack">
    <h1><${Brand} /></h1>
    ${reason && !hasTried && html`<p class="note warn" role="alert">${reason}</p>`}
    <${Form} button="Sign in" onSubmit=${signIn}>
      <${Field} label="API key" name="key" type="password" required autofocus autocomplete="current-password"
        hint="The service printed one at its first start. If it is lost, run: gaitwatch reset-admin-key" />
    <//>
  </main>`;
}

function Session() {
  const me = useLoad(() => get("/me"));
  const site = useLoad(() => get("/status"), [], 3000);
  const both = { data: me.data && site.data, error: me.error, reload: me.reload };
  return both.data ? html`<${Shell} me=${me.data} site=${site} />` : html`<main><${Loaded} state=${both} /></main>`;
}

function Shell({ me, site }) {
  const [visit, setVisit] = useState({ ...place(), number: 0 });
  const main = useRef();
  useWindowEvent("hashchange", ({ oldURL }) => {
    if (!mayLeave()) return history.replaceState(null, "", oldURL);
    setVisit((before) => ({ ...place(), number: before.number + 1 }));
    main.current.focus({ preventScroll: true });
    site.reload();
  });
  const may = (role) => ROLES.indexOf(me.role) >= ROLES.indexOf(role);
  const pages = PAGES.filter((page) => may(page.role));
  const shown = pages.find((page) => page.name === visit.name) ?? pages[0];
  useEffect(() => void (document.title = `${shown.title} · gaitwatch`), [shown]);
  const status = site.data;
  const togglePause = () => send("PUT", "/admin/recognition", { paused: !status.paused }).then(site.reload);

  return html`<div class="shell">
    <header>
      <${Brand} />
      <nav aria-label="Pages">${pages.map((page) => html`
        <a href=${`#/${page.name}`} aria-current=${page === shown ? "page" : null}>${page.title}</a>`)}
      </nav>
      <div class="account">
        ${may("admin") && html`<${Action} onClick=${togglePause}>${status.paused ? "Resume" : "Pause"} recognition<//>`}
        <small>${me.name} · ${me.role}</small>
        <button class="quiet" onClick=${() => mayLeave() && session.end()}>Sign out</button>
      </div>
    </header>
    <main ref=${main} class="stack" tabindex="-1">
      ${site.error && html`<p class="note bad" role="alert">${site.error.message} Trying again…</p>`}
      ${status.paused && html`<p class="note warn" role="status">Recognition is paused: no camera runs, and no clip is checked.</p>`}
      ${status.erasure === "pending" && html`<p class="note plain" role="status">Bringing the model and the files up to date…</p>`}
      <${shown.Page} key=${visit.number} item=${visit.item} may=${may} status=${status} />
    </main>
  </div>`;
}

render(html`<${App} />`, document.getElementById("app"));
