// For someone who cannot see the screen: tones for what happens, and countdowns.

import { h } from "./dom.js";
import { preference, region, state, update, watch } from "./store.js";

const TUNES = { good: [660, 880], bad: [440, 294], fault: [220, 220, 220], go: [660, 880, 1320] };
const FAULTS = ["enrol_first", "stranger", "source_trouble", "sink_failed"];
const TUNE_OF = { face_found: "good", face_lost: "bad", ...Object.fromEntries(FAULTS.map((name) => [name, "fault"])) };
const NOTE_S = 0.11;

export const sounds = preference("sounds", true);
let context;

function tone(hertz, delay = 0) {
  if (!state.sounds || !context) return null;
  const at = context.currentTime + delay;
  const oscillator = new OscillatorNode(context, { frequency: hertz });
  const level = new GainNode(context, { gain: 0 });
  level.gain.setTargetAtTime(0.25, at, 0.005).setTargetAtTime(0, at + 0.7 * NOTE_S, 0.015);
  oscillator.connect(level).connect(context.destination);
  oscillator.start(at);
  oscillator.stop(at + 2 * NOTE_S);
  return oscillator;
}

export const tune = (name) => TUNES[name].forEach((hertz, at) => tone(hertz, at * NOTE_S));

export const soundHint = () =>
  region(
    (now) => now.screen === "live" && now.sounds && !now.awake,
    (muted) => muted && h("p.toast.off", "Click anywhere once, so that the browser allows sounds."),
  );

export function soundEvents() {
  // A browser lets a page make sound only after a click or a key.
  const wake = () => {
    (context ??= new AudioContext()).resume();
    update({ awake: true });
  };
  for (const kind of ["click", "keydown"]) addEventListener(kind, wake, { capture: true, once: true });
  // Browsers put hidden tabs to sleep, but not one that holds a lock.
  navigator.locks.request("listening", { mode: "shared" }, () => new Promise(() => {}));
  let heard = state.events.at(-1)?.number ?? 0;
  watch(
    (now) => now.events,
    (events) => {
      const fresh = events.findLast(({ number, status }) => number > heard && TUNE_OF[status]);
      heard = events.at(-1)?.number ?? 0;
      if (fresh) tune(TUNE_OF[fresh.status]);
    },
  );
}

/** Ticks each second, higher for the last three. Resolves to whether it ran out, and was not cancelled. */
export function countdown(title, seconds) {
  // The ticks are on the sound card's clock, for a hidden tab's timers run late.
  const ticks = Array.from({ length: seconds }, (_, at) => tone(seconds - at > 3 ? 523 : 784, at));
  const number = h("p.count", { role: "timer" }, seconds);
  const cancel = h("button", { onclick: () => dialog.close() }, "Cancel");
  const dialog = h("dialog.countdown", { "aria-label": title }, h("h2", title), number, cancel);
  const end = performance.now() + 1000 * seconds;
  const timer = setInterval(() => {
    const left = Math.ceil((end - performance.now()) / 1000);
    if (left > 0) number.textContent = left;
    else dialog.close("over");
  }, 100);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      clearInterval(timer);
      for (const tick of ticks) tick?.disconnect();
      dialog.remove();
      resolve(dialog.returnValue === "over");
    };
  });
}
