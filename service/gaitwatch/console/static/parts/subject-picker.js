// Finds a subject by name or id, whatever the case, the accents and the outer spaces.
import { fieldFault, get } from "../api.js";
import { nameAndId } from "../format.js";
import { useLoad } from "../hooks.js";
import { html, useId, useRef, useState } from "../view.js";
import { Field } from "./controls.js";

const SUGGESTIONS = 8;
const MOVES = { ArrowDown: 1, ArrowUp: -1 };

const same = (one, other) => one?.trim().localeCompare(other.trim(), undefined, { sensitivity: "base" }) === 0;

export const searchSubjects = async (search) => (await get("/subjects", { search, limit: SUGGESTIONS })).items;

// A viewer may not list the subjects, so they pick among those whom the latest events name.
export async function searchEvents(text) {
  const { items } = await get("/events", { decision: "match", order: "newest", limit: 200 });
  const seen = new Map(items.map(({ subject, name }) => [subject, { id: subject, name }]));
  const holds = (whole) => [...(whole ?? "")].some((_, start) => same(whole.substr(start, text.trim().length), text));
  return [...seen.values()].filter((person) => !text.trim() || holds(person.id) || holds(person.name));
}

function meant(text, people) {
  const byId = people.filter((person) => person.id === text || person.id === text.trim().normalize());
  return byId.length ? byId.slice(0, 1) : people.filter((person) => same(person.id, text) || same(person.name, text));
}

// The one subject whom the text means. Nothing is guessed from a part of a name.
export async function findSubject(text, search = searchSubjects) {
  const found = meant(text, await search(text));
  if (found.length === 1) return found[0];
  if (found.length) throw fieldFault("subject", `“${text.trim()}” may be ${found.map(nameAndId).join(" or ")}. Pick one from the list.`);
  if (search === searchEvents) return { id: text.trim() };
  throw fieldFault("subject", `Nobody is enrolled as “${text.trim()}”. Pick someone from the list.`);
}

// Its value is the text as typed, for `findSubject`.
export function SubjectPicker({ label = "Subject", initial = "", search = searchSubjects, ...given }) {
  const [id, box] = [useId(), useRef()];
  const [{ text, open, active }, setState] = useState({ text: initial });
  const people = useLoad(async () => (open ? search(text) : []), [text, open]).data ?? [];
  const show = ({ target }) => setState({ text: target.value, open: true });

  function pick(person) {
    const input = box.current.querySelector("input");
    const [only, ...others] = meant(person.name ?? "", people);
    input.value = person.name && only === person && !others.length ? person.name : person.id;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
    setState({ text: input.value });
  }

  function press(event) {
    const move = MOVES[event.key];
    if (move) setState({ text, open: true, active: Math.max(Math.min((active ?? -1) + move, people.length - 1), 0) });
    else if (event.key === "Enter" && people[active]) pick(people[active]);
    else if (event.key === "Escape" && people.length) setState({ text });
    else return event.key === "Enter" && setState({ text });
    event.preventDefault();
  }

  return html`<div ref=${box} class="picker">
    <${Field} label=${label} name="subject" initial=${initial} placeholder="Name or id" autocomplete="off" maxlength="200"
        role="combobox" aria-expanded=${people.length > 0} aria-controls=${id}
        aria-activedescendant=${people[active] && `${id}-${active}`}
        onInput=${show} onClick=${show} onKeyDown=${press} onBlur=${() => setState({ text })} ...${given}>
      <div class="anchor"><ul id=${id} role="listbox" aria-label="Suggestions" hidden=${!people.length}>
        ${people.map((person, index) => html`<li key=${person.id} id=${`${id}-${index}`} role="option"
          aria-selected=${index === active} onMouseDown=${(event) => event.preventDefault()}
          onClick=${() => pick(person)}>${nameAndId(person)}</li>`)}
      </ul></div>
    <//>
  </div>`;
}
