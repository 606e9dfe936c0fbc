// State that comes from the service.
import { get, getBlob, sleep } from "./api.js";
import { useEffect, useRef, useState } from "./view.js";

// Loads when `inputs` change, and again every `everyMs` while the tab is in view.
export function useLoad(load, inputs = [], everyMs = 0) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let active = true;
    (async () => {
      do {
        await load().then(
          (data) => active && setState({ data }),
          (error) => active && setState((before) => ({ data: before.data, error })),
        );
        do await sleep(everyMs); while (active && everyMs && document.hidden);
      } while (active && everyMs);
    })();
    return () => (active = false);
  }, [...inputs, round, everyMs]);
  return { ...state, reload: () => setRound((before) => before + 1) };
}

// A list that grows by a page at a time.
export function usePages(route, query) {
  const inputs = [route, JSON.stringify(query)];
  const first = useLoad(() => get(route, { ...query, limit: 50 }), inputs);
  const [later, setLater] = useState([]);
  useEffect(() => setLater([]), [first.data]);
  const pages = first.data && [first.data, ...later];
  const after = pages?.at(-1).next;
  const more = async () => setLater([...later, await get(route, { ...query, limit: 50, after })]);
  return { ...first, data: pages?.flatMap((page) => page.items), more: after != null && more };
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
  return { ...state, run };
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
  const { data, error } = useLoad(async () => route && getBlob(route, query), [route, JSON.stringify(query)]);
  return { url: useObjectUrl(data), error };
}
