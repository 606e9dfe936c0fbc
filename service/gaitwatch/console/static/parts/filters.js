// The filters above a list. They apply as soon as they change.
import { fieldFault } from "../api.js";
import { ZONE } from "../format.js";
import { html } from "../view.js";
import { Faults, Field, valuesOf } from "./controls.js";
import { findSubject } from "./subject-picker.js";

export const orAny = (values = [], text = String) => [["", "Any"], ...values.map((value) => [value, text(value)])];

// A date without a time stands for the whole day: its start, or with `days` 1 its end.
function instant(filters, name, days) {
  const [date, time] = [filters[name], filters[`${name}_time`]];
  if (!date && time) throw fieldFault(name, "Give a date too.");
  if (!date) return null;
  const local = new Date(`${date}T${time ?? "00:00"}`);
  if (!(local.getFullYear() > 0 && local.getFullYear() < 9999)) throw fieldFault(name, "This is not a date.");
  local.setDate(local.getDate() + (time ? 0 : days));
  return local.toISOString();
}

// From the filters as typed to the API's.
export async function toQuery(filters, search) {
  const { since_time, until_time, ...query } = filters;
  const [since, until] = [instant(filters, "since", 0), instant(filters, "until", 1)];
  if (since && until && until <= since) throw fieldFault("until", "This is before the start.");
  return { ...query, since, until, subject: filters.subject && (await findSubject(filters.subject, search)).id };
}

export function Filters({ filters, onChange, error, children }) {
  function apply(event) {
    event.preventDefault();
    onChange(valuesOf(event.currentTarget));
  }

  const bound = (label, name) => html`<div class="bound">
    <${Field} label=${label} name=${name} type="date" initial=${filters[name]} />
    <${Field} label=${`${label} time`} name=${`${name}_time`} type="time" initial=${filters[`${name}_time`]} />
  </div>`;

  return html`<form class="card filters" aria-label="Filters" onChange=${apply} onSubmit=${apply}>
    <${Faults.Provider} value=${error?.fields ?? {}}>
      ${children}
      <div class="row bounds">
        ${bound("From", "since")}${bound("Until", "until")}
        <small>Times are in ${ZONE}. A date without a time covers the whole day.</small>
      </div>
    <//>
  </form>`;
}
