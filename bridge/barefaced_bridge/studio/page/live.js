// The camera beside the restored picture, and all that is being read from the face.

import { fill, h, sentence, toast } from "./dom.js";
import { feed, overlay, unitBars } from "./faces.js";
import { head } from "./head.js";
import { still, viewer } from "./pictures.js";
import { countdown, tune } from "./sounds.js";
import { act, listen, preference, region, running, state, watch, whileVisible } from "./store.js";
import { button, card, chip, heading, needingCamera } from "./widgets.js";

const HEADSET_S = 10;
const FIGURES = [
  ["fps", "Frame rate", 0, "fps"],
  ["latency", "Delay", 1, "ms"],
  ["dropped", "Dropped", 0, "frames"],
  ["tracking", "Tracking", 1, "ms"],
  ["expression", "Expression", 1, "ms"],
  ["synthesis", "Synthesis", 1, "ms"],
];
export const ORIGINS = {
  seen: "Seen",
  eye_camera: "Eye cameras",
  outside_tracker: "Other tracker",
  inferred: "Inferred",
};

function figures() {
  const values = FIGURES.map(() => h("dd"));
  const show = (now) =>
    FIGURES.forEach(([key, , digits, unit], at) =>
      fill(values[at], now?.[key].toFixed(digits) ?? "–", h("small", ` ${unit}`)),
    );
  whileVisible(() => listen("figures", show), running);
  watch(running, () => show(null));
  return h(
    "dl.figures",
    FIGURES.map(([, label], at) => h("div", h("dt", label), values[at])),
  );
}

async function putHeadsetOn() {
  if (!(await countdown("Put the headset on, and look straight ahead", HEADSET_S))) return;
  const ready = state.face?.worn && state.face.tracked && (await act("gesture", { name: "recentre_gaze" }));
  tune(ready ? "go" : "bad");
  if (!ready) toast("No headset is being tracked. Check that a profile is in use, and that you face the camera.");
}

function origins() {
  const rows = (regions) =>
    ["eyes", "brows", "mouth"].map((part) => [h("dt", sentence(part)), h("dd", ORIGINS[regions?.[part]] ?? "–")]);
  return region((now) => now.regions, rows, h("dl.origins", { "aria-label": "Where each region comes from" }));
}

export function liveScreen() {
  const drawn = overlay(),
    bars = unitBars(),
    mannequin = head();
  const paused = { read: (now) => now.paused, write: (on) => act("gesture", { name: on ? "pause" : "resume" }) };
  feed(drawn, bars, mannequin);
  const appearance = still("appearance", "The aligned face and its HOG", "No face in view");
  return [
    heading(
      "Live",
      ["What the camera sees, and what your ", h("a", { href: "#outputs" }, "outputs"), " get."],
      chip("Landmarks", preference("landmarks", false)),
      chip("Pose", preference("pose", false)),
      needingCamera(chip("Pause removal", paused)),
      needingCamera(button("Put the headset on", putHeadsetOn, "primary")),
    ),
    h("div.pair", viewer("Camera", "/whep/camera", drawn.element), viewer("Restored", "/whep/preview")),
    figures(),
    h(
      "div.readings",
      card("Action units", "Grey bars are inferred, and not measured.", bars.element),
      card("Curves", "As Unreal gets them.", mannequin.element),
      card("Aligned face and HOG", "What appearance models read.", appearance, origins()),
    ),
  ];
}
