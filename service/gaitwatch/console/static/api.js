// Calls to the service. The key goes in a header, never in a URL, and is forgotten with the tab.
const KEY = "gaitwatch key";
const RECONNECT_MS = 2000;
const SILENT_MS = 20_000; // a read that takes longer has failed, so that no page stays as it was

export const session = {
  key: () => sessionStorage.getItem(KEY),
  start: (key) => sessionStorage.setItem(KEY, key),
  end(reason) {
    sessionStorage.removeItem(KEY);
    dispatchEvent(new CustomEvent("signed-out", { detail: reason }));
  },
};

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A template tag: path`/cameras/${id}` keeps any id in one part of the path.
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

function address(route, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `api/v1${route}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

// Headers hold bytes, and the service reads a key as UTF-8.
const keyHeader = () => String.fromCharCode(...new TextEncoder().encode(session.key() ?? ""));

function refusal(status, problem) {
  if (status === 401 && session.key()) session.end("You were signed out, because your key has been revoked or replaced.");
  const fallback = status ? `The service answered ${status}.` : "The service cannot be reached.";
  // The API's advice to send `force` is a button here.
  const detail = problem?.forcible ? problem.detail.replace(/ If the(se|y) are .*$/, "") : problem?.detail;
  return Object.assign(new Error(detail ?? fallback), { status, problem, fields: problem?.fields });
}

// A form shows it beside the field of this name.
export const fieldFault = (name, message) => Object.assign(new Error(message), { fields: { [name]: message } });

async function request(method, route, { query, body, signal } = {}) {
  const headers = { "X-API-Key": keyHeader(), ...(body && { "Content-Type": "application/json" }) };
  const answer = await fetch(address(route, query), { method, headers, signal, body: body && JSON.stringify(body) })
    .catch(() => Promise.reject(refusal(0)));
  if (!answer.ok) throw refusal(answer.status, await answer.json().catch(() => null));
  return answer;
}

export const get = async (route, query) =>
  (await request("GET", route, { query, signal: AbortSignal.timeout(SILENT_MS) })).json();
export const getBlob = async (route, query) => (await request("GET", route, { query })).blob();

export async function send(method, route, body) {
  const answer = await request(method, route, { body });
  return answer.status === 204 ? null : answer.json();
}

export async function download(route, query, name) {
  const href = URL.createObjectURL(await getBlob(route, query));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// fetch cannot report an upload's progress.
export function upload(route, files, query, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const form = new FormData();
    files.forEach((file) => form.append("file", file));
    sending.open("POST", address(route, query));
    sending.setRequestHeader("X-API-Key", keyHeader());
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onloadend = () => {
      const { status, response } = sending;
      status >= 200 && status < 300 ? resolve(response) : reject(refusal(status, response));
    };
    signal.addEventListener("abort", () => sending.abort());
    sending.send(form);
  });
}

// EventSource cannot send a header. This resumes by itself until the signal aborts it.
export async function follow(onMessage, signal) {
  let after;
  while (!signal.aborted) {
    try {
      const answer = await request("GET", "/events/stream", { query: { after }, signal });
      const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
      after = answer.headers.get("X-After-Event");
      for (let chunk, rest = ""; !(chunk = await reader.read()).done; ) {
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop();
        for (const line of lines.filter((each) => each.startsWith("data:"))) {
          const message = JSON.parse(line.slice("data:".length));
          after = message.id ?? after;
          onMessage(message);
        }
      }
    } catch {
      // The page's other requests say that the service is away.
    }
    await sleep(RECONNECT_MS);
  }
}
