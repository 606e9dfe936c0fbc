// The address holds the page, its item and its filters: #/page/item?filter=value.
import { useLayoutEffect, useState } from "./view.js";

const guards = new Set();

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, as in #/subjects/100%
  }
}

export function place() {
  const [route, ...query] = location.hash.split("?");
  const [, name, ...item] = route.split("/");
  return { route, name, item: decoded(item.join("/")), filters: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

// Filters live in the address, so that they survive a reload and can be sent to someone.
export function useFilters() {
  const [filters, setFilters] = useState(() => place().filters);
  function change(values) {
    const given = Object.entries(values).filter(([, value]) => value.trim());
    history.replaceState(null, "", `${place().route}${given.length ? `?${new URLSearchParams(given)}` : ""}`);
    setFilters(Object.fromEntries(given));
  }
  return [filters, change];
}

// While there is a `question`, it is asked before the page is left.
export function useLeaveGuard(question) {
  useLayoutEffect(() => {
    const guard = { question };
    if (question) guards.add(guard);
    return () => guards.delete(guard);
  }, [question]);
}

export const mayLeave = () => [...guards].every(({ question }) => confirm(question));

export function leaveUnasked(hash) {
  guards.clear();
  location.hash = hash;
}

addEventListener("beforeunload", (event) => guards.size && event.preventDefault());
