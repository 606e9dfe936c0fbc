// Values as people read them.
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
const FARS = [0.1, 0.03, 0.01, 0.003, 0.001, 0.0001, 0.00001];

export const ZONE = MOMENT.resolvedOptions().timeZone;
export const usableRates = (lowest) => FARS.filter((far) => far >= lowest);

export const moment = (time) => (time ? MOMENT.format(new Date(time)) : "–");
export const clock = (time) => CLOCK.format(new Date(time));
export const day = (date) => DAY.format(new Date(date));
export const hours = (value) => (value >= 48 ? count(Number((value / 24).toFixed(1)), "day") : count(value, "hour"));
export const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
export const seconds = (value) => `${value.toFixed(1)} s`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
export const who = (walk) => walk.name || walk.subject || words(walk.decision);
export const nameOf = (person) => person.name || person.id;
export const nameAndId = (person) => (person.name ? `${person.name} (${person.id})` : person.id);

// The API gives rates as fractions, and the console in percent.
export const adviceOn = (walk) => walk.reason === "far_not_supported"
  ? `The lowest supported false-accept rate is ${percent(walk.lowest_far)}. Choose that, or add more people.`
  : walk.advice;

// A stranger chance in words. At the lowest supported rate it is only a bound.
export function strength(chance, lowest) {
  if (chance > 0.5) return "Most strangers are this alike";
  return `${chance <= lowest ? "At most " : ""}1 stranger in ${Math.round(1 / chance).toLocaleString("en")} is this alike`;
}
