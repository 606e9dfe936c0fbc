import { follow, get } from "../api.js";
import { clock, count, who } from "../format.js";
import { useCameras, useLoad } from "../hooks.js";
import { Keeping, LivePicture } from "../parts/picture.js";
import { Badge, Empty, Heading, Loaded } from "../parts/states.js";
import { RecordingLink } from "../parts/walk.js";
import { html, useEffect, useState } from "../view.js";

const FEED_LENGTH = 15;
const FEED_EVERY_MS = 3000; // so that the name of someone who is erased goes
const RESULT_SHOWN_MS = 6000;

export function Live({ may, status }) {
  const cameras = useCameras();
  const feed = useLoad(async () => (await get("/events", { order: "newest", limit: FEED_LENGTH })).items, [], FEED_EVERY_MS);
  const [results, setResults] = useState([]);

  useEffect(() => {
    const leaving = new AbortController();
    follow((message) => {
      if (!message.decision) return cameras.reload();
      if (message.final) feed.reload();
      // A walk in progress is held to a stricter threshold, so it is too early to call anyone unknown.
      if (!message.final && !message.subject) return;
      setResults((all) => [...all, message]);
      setTimeout(() => setResults((all) => all.filter((each) => each !== message)), RESULT_SHOWN_MS);
    }, leaving.signal);
    return () => leaving.abort();
  }, []);

  const resultsOf = ({ id }) => results.filter((walk) => walk.camera === id);

  // The shell already says when the service cannot be reached.
  return html`<${Heading} title="Live" />
    <${Loaded} state=${cameras.data ? { data: cameras.data } : cameras} empty=${html`<${FirstSteps} may=${may} status=${status} />`}>${(all) => html`
      <div class="live">
        <div class="cameras">
          ${all.map((camera) => html`<${Camera} key=${camera.id} camera=${camera} results=${resultsOf(camera)} may=${may} />`)}
        </div>
        <section class="card stack" aria-label="Latest walks">
          <h2>Latest walks</h2>
          <${Loaded} state=${feed.error ? { ...feed, data: null } : feed} empty=${html`<p class="muted">Nobody has walked past yet.</p>`}>${(events) => html`
            <ul class="feed" aria-live="polite">${events.map((event) => html`<li key=${event.id}>
              <span><strong>${event.subject ? who(event) : "Someone"}</strong>
                <small>${event.camera} · ${clock(event.time)}</small><${RecordingLink} event=${event} /></span>
              <${Badge} value=${event.decision} />
            </li>`)}</ul>
            <a href="#/events">All events</a>`}<//>
        </section>
      </div>`}<//>`;
}

const Camera = ({ camera, results, may }) => html`<section class="card flush" aria-label=${camera.id}>
  <${LivePicture} camera=${camera} results=${results} />
  <div class="stack tight padded">
    <div class="row apart"><h2>${camera.id}</h2><${Badge} value=${camera.state} /></div>
    <small hidden=${camera.state === "unknown"}>
      ${camera.fps} fps · ${camera.lag_s.toFixed(1)} s behind · ${count(camera.walks, "walk")} from ${camera.people} seen
    </small>
    <${Keeping} camera=${camera} linked=${may("admin")} />
    ${camera.error && html`<p class="note bad">${camera.error}</p>`}
    ${camera.warnings.map((warning) => html`<p class="note warn">${warning.advice}</p>`)}
  </div>
</section>`;

function FirstSteps({ may, status }) {
  if (status.verify_only) return html`<${Empty} title="No cameras"><p>This site only verifies clips.</p><//>`;
  if (!may("admin")) return html`<${Empty} title="No cameras yet"><p>An admin can add them.</p><//>`;
  return html`<${Empty} title="Three steps to a recognised walk">
    <ol>
      <li><a href="#/cameras">Add a camera</a> that sees people from the side, from head to foot.</li>
      <li><a href="#/subjects">Enrol someone</a> as they walk past it four times, or from clips.</li>
      <li>Come back here, and have them walk past once more.</li>
    </ol>
  <//>`;
}
