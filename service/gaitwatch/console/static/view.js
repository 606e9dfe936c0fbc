// The one import through which the console uses Preact.
import { h } from "./vendor/preact.js";
import htm from "./vendor/htm.js";

export { render } from "./vendor/preact.js";
export { useEffect, useId, useRef, useState } from "./vendor/hooks.js";
export const html = htm.bind(h);
