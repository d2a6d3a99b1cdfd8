// Making the curves the user's own: the face at rest, gains, and where each region comes from.

import { h, sentence, toast } from "./dom.js";
import { feed } from "./faces.js";
import { head } from "./head.js";
import { ORIGINS } from "./live.js";
import { lineSwitch, outputRow } from "./outputs.js";
import { countdown, tune } from "./sounds.js";
import { act, constants, preference, region, setting, state } from "./store.js";
import { button, card, field, heading, menu, needingCamera, percent, slider, text, toggle } from "./widgets.js";

const SETTLE_S = 3;
const GAINS = {
  EyeBlink: "Blink",
  EyeWide: "Wide eyes",
  BrowInnerUp: "Inner brows",
  BrowOuterUp: "Outer brows",
  BrowDown: "Frown",
  MouthSmile: "Smile",
  MouthPucker: "Pucker",
  JawOpen: "Jaw",
};
const times = { max: 3, format: (gain) => `${gain.toFixed(2)}×` };

function calibration(label, name, instruction, done) {
  return needingCamera(
    button(label, async () => {
      if (!(await countdown(instruction, SETTLE_S))) return;
      const tracked = state.face?.tracked;
      if (!tracked) toast("No face is tracked, so nothing was changed. Face the camera, and try again.");
      else if (await act("gesture", { name })) toast(done, "ok");
      tune(tracked ? "go" : "bad");
    }),
  );
}

function gains() {
  const chosen = preference("channel", "MouthFunnel");
  const channels = [...constants.curves, ...constants.units].map((name) => [name, name]);
  const anyChannel = region(chosen.read, (name) => [
    slider("Gain", setting(`tuning.${name}.gain`, 1), times),
    slider("Offset", setting(`tuning.${name}.offset`, 0), {
      min: -0.5,
      max: 0.5,
      step: 0.01,
      format: (offset) => offset.toFixed(2),
    }),
    slider("Dead zone", setting(`tuning.${name}.dead_zone`, 0), { max: 0.5, step: 0.01, format: percent }),
  ]);
  return card(
    "Gains",
    "Turn up what moves too little, and down what moves too much.",
    Object.entries(GAINS).map(([name, label]) => slider(label, setting(`tuning.${name}.gain`, 1), times)),
    h(
      "details",
      h("summary", "Any channel"),
      h(
        "div.stack",
        menu("Channel", chosen, () => channels),
        anyChannel,
      ),
    ),
    h(
      "div.row",
      button("Reset all", () => setting("tuning").write(null), "quiet"),
    ),
  );
}

function sources() {
  const names = { auto: "The best there is", camera: "Cameras only", ...constants.trackers };
  const offered = (now) => now.sources.map((source) => [source, names[source]]);
  const inUse = (part) => text((now) => `Now: ${ORIGINS[now.regions?.[part]]?.toLowerCase() ?? "no face"}`);
  const menus = ["eyes", "brows", "mouth"].map((part) =>
    menu(sentence(part), setting(`trackers.${part}`), offered, inUse(part)),
  );
  return card(
    "Sources",
    ["Which tracker supplies each region. Add trackers under ", h("a", { href: "#setup" }, "Set up"), "."],
    menus,
  );
}

function commands() {
  const address = setting("osc.commands", null),
    line = (now) => now.commands;
  const control = lineSwitch(
    "OSC commands",
    (now) => address.read(now) !== null,
    (on) => address.write(on ? (address.read(state) ?? "") : null),
  );
  const moved = { read: address.read, write: (typed) => address.write(typed ?? "") };
  const where = field("Listen on", moved, { placeholder: `127.0.0.1:${constants.ports["OSC commands"]}` });
  const hint = "Set neutral, recentre, pause and start takes from a menu in VR.";
  return card("From inside the headset", null, outputRow("OSC commands", hint, line, control, where));
}

export function tuningScreen() {
  const mannequin = head(),
    scale = setting("head.scale");
  feed(mannequin);
  const avatar = card(
    "Avatar",
    null,
    mannequin.element,
    h(
      "div.row.centred",
      calibration(
        "Set neutral",
        "set_neutral",
        "Relax your face, and look at the camera",
        "That is now your face at rest.",
      ),
      calibration(
        "Recentre gaze",
        "recentre_gaze",
        "Look straight ahead",
        "The gaze from eye cameras and trackers is recentred.",
      ),
      calibration("Zero head", "zero_head", "Hold your head as you usually do", "That is now straight ahead."),
    ),
    slider("Head turns", { ...scale, read: (now) => [scale.read(now)].flat()[0] }, { ...times, max: 2 }),
    toggle("Mirror the avatar", setting("mirror.avatar"), "It moves as your reflection would."),
  );
  return [
    heading("Tuning", "Changes reach every output at once."),
    h("div.columns", h("div.stack", avatar, commands()), h("div.stack", gains(), sources())),
  ];
}
