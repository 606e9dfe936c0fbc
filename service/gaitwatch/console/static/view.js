// The one import through which the console uses Preact.
import { h } from "./vendor/preact.js";
import htm from "./vendor/htm.js";

export { createContext, render } from "./vendor/preact.js";
export { useContext, useEffect, useId, useLayoutEffect, useRef, useState } from "./vendor/hooks.js";
export const html = htm.bind(h);
