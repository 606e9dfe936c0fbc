// What a page shows while it loads, when it fails, and when there is nothing.
import { words } from "../format.js";
import { html } from "../view.js";

const TONES = {
  good: ["match", "online", "confirmed", "enrolled"],
  warn: ["inconclusive", "connecting", "paused"],
  bad: ["offline", "rejected", "failed"],
};

export const toneOf = (value) => Object.keys(TONES).find((tone) => TONES[tone].includes(value)) ?? "plain";

export const Badge = ({ value }) => html`<span class=${`badge ${toneOf(value)}`}>${words(value)}</span>`;

export const Failure = ({ error }) => error && html`<p class="note bad" role="alert">${error.message}</p>`;

export const Empty = ({ title, children }) => html`<div class="empty"><h2>${title}</h2>${children}</div>`;

export const Progress = ({ sent }) => html`<label class="progress">
  ${sent < 1 ? html`Sending…<progress value=${sent} />` : html`Finding walks…<progress key="waiting" />`}
</label>`;

// `children` is a function of the data. `empty` stands in for an empty list.
export function Loaded({ state, empty, children }) {
  const { data, error, reload } = state;
  // Filters say beside themselves what is wrong with them.
  if (error?.fields && !error.problem) return html`<p class="muted">Correct the filter to see the list.</p>`;
  const failure = error && html`<p class="note bad" role="alert">
    ${error.message} <button class="quiet" onClick=${reload}>Try again</button>
  </p>`;
  if (!data) return failure || html`<p class="loading" role="status">Loading…</p>`;
  return html`${failure}${empty && !data.length ? empty : children(data)}`;
}

export const Heading = ({ title, children }) =>
  html`<div class="heading"><h1>${title}</h1><div class="row">${children}</div></div>`;

// Where there is little room each row becomes a card, with the headings beside the values.
export const Table = ({ label, columns, rows, id = (row) => row.id }) => html`<div class="card flush table"
    role="region" aria-label=${`${label}, a table`} tabindex="0">
  <table aria-label=${label}>
    <thead><tr>${Object.keys(columns).map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr key=${id(row)}>
      ${Object.entries(columns).map(([name, cell]) => html`<td data-label=${name}><div>${cell(row)}</div></td>`)}
    </tr>`)}</tbody>
  </table>
</div>`;
