// Each frame's face, for the parts of a screen that draw it.

import { h } from "./dom.js";
import { constants, listen, running, state, whileVisible } from "./store.js";

const UNITS = {
  AU01: "Inner brow raiser",
  AU02: "Outer brow raiser",
  AU04: "Brow lowerer",
  AU05: "Upper lid raiser",
  AU06: "Cheek raiser",
  AU07: "Lid tightener",
  AU09: "Nose wrinkler",
  AU10: "Upper lip raiser",
  AU12: "Lip corner puller",
  AU14: "Dimpler",
  AU15: "Lip corner depressor",
  AU17: "Chin raiser",
  AU18: "Lip pucker",
  AU20: "Lip stretcher",
  AU23: "Lip tightener",
  AU24: "Lip pressor",
  AU25: "Lips part",
  AU26: "Jaw drop",
  AU28: "Lip suck",
  AU45: "Blink",
};
const OVERLAY_SIDE = 720;
const AXES = ["#ff6b6b", "#69db7c", "#74c0fc"];

/** Calls each part's `draw` with the newest face, at most once for each time that the screen is painted. */
export function feed(...parts) {
  whileVisible(() => {
    let newest, due;
    const paint = () => {
      due = undefined;
      for (const part of parts) part.draw(newest);
    };
    return listen("faces", (face) => {
      newest = face;
      due ??= requestAnimationFrame(paint);
    });
  }, running);
}

export function overlay() {
  const element = h("canvas.overlay", { "aria-hidden": "true" });
  const pen = element.getContext("2d");
  function draw({ size, landmarks, axes }) {
    element.hidden = !landmarks || !(state.landmarks || state.pose);
    if (element.hidden) return;
    const unit = Math.max(...size) / OVERLAY_SIDE;
    Object.assign(element, { width: size[0] / unit, height: size[1] / unit });
    pen.scale(1 / unit, 1 / unit);
    if (state.landmarks) {
      pen.fillStyle = "#7dffe1";
      for (let at = 0; at < landmarks.length; at += 2) {
        pen.fillRect(landmarks[at] / 4 - 0.8 * unit, landmarks[at + 1] / 4 - 0.8 * unit, 1.6 * unit, 1.6 * unit);
      }
    }
    if (!state.pose) return;
    Object.assign(pen, { lineWidth: 2.5 * unit, lineCap: "round" });
    AXES.forEach((colour, at) => {
      pen.strokeStyle = colour;
      pen.beginPath();
      pen.moveTo(...axes[0]);
      pen.lineTo(...axes[at + 1]);
      pen.stroke();
    });
  }
  return { element, draw };
}

export function unitBars() {
  const rows = constants.units.map((code) => {
    const level = h("i");
    const meter = h("span.meter", { role: "meter", "aria-label": `${code} ${UNITS[code]}`, "aria-valuenow": 0 }, level);
    return { code, level, meter, row: h("li", h("b", code), h("span", UNITS[code]), meter) };
  });
  function draw({ units, measured }) {
    rows.forEach(({ code, level, meter }, at) => {
      level.style.scale = `${units[at]} 1`;
      meter.ariaValueNow = Math.round(100 * units[at]);
      meter.classList.toggle("inferred", !measured.includes(code));
    });
  }
  return {
    element: h(
      "ul.units",
      rows.map(({ row }) => row),
    ),
    draw,
  };
}
