// Values as people read them.
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

export const FARS = [0.1, 0.03, 0.01, 0.003, 0.001, 0.0001, 0.00001];

export const moment = (time) => (time ? MOMENT.format(new Date(time)) : "–");
export const clock = (time) => CLOCK.format(new Date(time));
export const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
export const seconds = (value) => `${value.toFixed(1)} s`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
export const who = (walk) => walk.name || walk.subject || words(walk.decision);

// A stranger chance in words. At the lowest supported rate it is only a bound.
export function strength(chance, lowest) {
  if (chance > 0.5) return "Most strangers are this alike";
  return `${chance <= lowest ? "At most " : ""}1 stranger in ${Math.round(1 / chance).toLocaleString("en")} is this alike`;
}
