// State that comes from the service.
import { get, getBlob, sleep } from "./api.js";
import { useLeaveGuard } from "./navigation.js";
import { useEffect, useLayoutEffect, useRef, useState } from "./view.js";

const RETRY_MS = 2000;
const PAGE = 50;

// Loads when `inputs` change, and again every `everyMs` while the tab is in view.
// What was loaded for other inputs is never given out.
export function useLoad(load, inputs = [], everyMs = 0) {
  const asked = JSON.stringify(inputs);
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let active = true;
    (async () => {
      do {
        const outcome = await load().then((data) => ({ data }), (error) => ({ error }));
        if (active) setState((before) => ({ asked, data: before.asked === asked ? before.data : undefined, ...outcome }));
        do await sleep(outcome.error ? Math.max(everyMs, RETRY_MS) : everyMs); while (active && everyMs && document.hidden);
      } while (active && everyMs);
    })();
    return () => (active = false);
  }, [asked, round, everyMs]);
  return { ...(state.asked === asked && state), reload: () => setRound((before) => before + 1) };
}

// A list that grows by a page at a time. `toQuery` turns the filters as typed into the API's.
export function usePages(route, filters, toQuery = (same) => same) {
  const first = useLoad(async () => {
    const query = { ...(await toQuery(filters)), limit: PAGE };
    return { query, pages: [await get(route, query)], changed: {} };
  }, [route, filters]);
  // Later pages and changed items hang on the first page, so they go when it is replaced.
  const list = first.data;
  const [, setVersion] = useState(0);
  const redraw = () => setVersion((before) => before + 1);
  const after = list?.pages.at(-1).next;

  async function more() {
    list.pages.push(await get(route, { ...list.query, after }));
    redraw();
  }

  function update(item) {
    if (list) list.changed[item.id] = item;
    redraw();
  }

  const current = (item) => (Object.hasOwn(list.changed, item.id) ? list.changed[item.id] : item);
  return { ...first, data: list?.pages.flatMap((page) => page.items).map(current), more: after != null && more, update };
}

// While the service cannot be asked, no camera is called online.
export function useCameras(everyMs = 1500) {
  const state = useLoad(async () => (await get("/cameras")).items, [], everyMs);
  const unknown = (camera) => ({ ...camera, state: "unknown", error: null, warnings: [] });
  return state.error ? { ...state, data: state.data?.map(unknown) } : state;
}

// Runs one thing that the user asked for, and remembers how it went.
export function useAction(action) {
  const [state, setState] = useState({});
  const running = useRef(false);
  async function run(...values) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    await Promise.resolve(values).then((given) => action(...given)).then(
      (result) => setState({ result }),
      (error) => setState({ error }),
    );
    running.current = false;
  }
  return { ...state, run, forget: () => state.error && setState({}) };
}

// Sends jobs one after another, each with its own outcome, until the page is left. Leaving sooner is asked about.
// `work` gets a job, a function for the share that has been sent, and a signal.
export function useUploads(work) {
  const [jobs, setJobs] = useState([]);
  const queue = useRef({ last: Promise.resolve(), leaving: new AbortController() }).current;
  useLayoutEffect(() => () => queue.leaving.abort(), []);
  useLeaveGuard(jobs.some((each) => each.sent != null) && "Some clips have not been sent yet. Leave, and stop sending them?");

  // A job that is started again keeps its place in the list.
  function start(job, choice) {
    const { signal } = queue.leaving;
    const replaced = (all, state) => all.map((each) => (each.job === job ? { job, choice, ...state } : each));
    const update = (state) => setJobs((all) => replaced(all, state));
    const waiting = { job, choice, sent: 0 };
    setJobs((all) => (all.some((each) => each.job === job) ? replaced(all, waiting) : [...all, waiting]));
    queue.last = queue.last
      .then(() => signal.aborted || work({ ...job, choice }, (sent) => update({ sent }), signal))
      .then((result) => update({ result }), (error) => update({ error }));
  }

  return { jobs, start, clearFinished: () => setJobs((all) => all.filter((each) => each.sent != null)) };
}

export function useObjectUrl(blob) {
  const [url, setUrl] = useState();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setUrl(made);
    return () => made && URL.revokeObjectURL(made);
  }, [blob]);
  return url;
}

// An <img> cannot send the key, so pictures are fetched.
export function usePicture(route, query) {
  const { data, error, reload } = useLoad(async () => route && getBlob(route, query), [route, query]);
  return { url: useObjectUrl(data), error, reload };
}
