import { follow, get } from "../api.js";
import { clock, count, who } from "../format.js";
import { useLoad } from "../hooks.js";
import { LivePicture } from "../parts/picture.js";
import { Badge, Empty, Heading, Loaded } from "../parts/states.js";
import { html, useEffect, useState } from "../view.js";

const FEED_LENGTH = 15;
const TRACKS_KEPT = 50;

export function Live({ may, status }) {
  const cameras = useLoad(async () => (await get("/cameras")).items, [], 1500);
  const earlier = useLoad(async () => (await get("/events", { order: "newest", limit: FEED_LENGTH })).items);
  const [heard, setHeard] = useState([]);
  const [latest, setLatest] = useState([]);

  useEffect(() => {
    const leaving = new AbortController();
    follow((message) => {
      if (!message.decision) return cameras.reload();
      setLatest((all) => [...all.slice(-TRACKS_KEPT), { ...message, heardAt: Date.now() }]);
      if (message.final) setHeard((all) => [message, ...all].slice(0, FEED_LENGTH));
    }, leaving.signal);
    return () => leaving.abort();
  }, []);

  const byTrack = ({ id }) => Object.fromEntries(latest.filter((walk) => walk.camera === id).map((walk) => [walk.track, walk]));
  const isNew = (event) => !heard.some(({ id }) => id === event.id);
  const feed = { ...earlier, data: earlier.data && [...heard, ...earlier.data.filter(isNew)].slice(0, FEED_LENGTH) };

  return html`<${Heading} title="Live" />
    <${Loaded} state=${cameras} empty=${html`<${FirstSteps} may=${may} status=${status} />`}>${(all) => html`
      <div class="live">
        <div class="cameras">
          ${all.map((camera) => html`<${Camera} key=${camera.id} camera=${camera} latest=${byTrack(camera)} />`)}
        </div>
        <section class="card stack" aria-label="Latest walks">
          <h2>Latest walks</h2>
          <${Loaded} state=${feed} empty=${html`<p class="muted">Nobody has walked past yet.</p>`}>${(events) => html`
            <ul class="feed" aria-live="polite">${events.map((event) => html`<li key=${event.id}>
              <span><strong>${event.subject ? who(event) : "Someone"}</strong>
                <small>${event.camera} · ${clock(event.time)}</small></span>
              <${Badge} value=${event.decision} />
            </li>`)}</ul>
            <a href="#/events">All events</a>`}<//>
        </section>
      </div>`}<//>`;
}

const Camera = ({ camera, latest }) => html`<section class="card flush" aria-label=${camera.id}>
  <${LivePicture} camera=${camera} latest=${latest} />
  <div class="stack tight padded">
    <div class="row apart"><h2>${camera.id}</h2><${Badge} value=${camera.state} /></div>
    <small>
      ${camera.fps} fps · ${camera.lag_s.toFixed(1)} s behind · ${count(camera.walks, "walk")} from ${camera.people} seen
    </small>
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
