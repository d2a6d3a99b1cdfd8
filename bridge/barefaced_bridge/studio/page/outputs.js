// Where the picture and the curves go, each with its true state.

import { callCard } from "./call.js";
import { clock, h, prose } from "./dom.js";
import { act, constants, onLeave, region, setting, state, watch } from "./store.js";
import { button, card, field, heading, menu, needingCamera, percent, radios, slider } from "./widgets.js";

const STATES = {
  off: ["off", "Off"],
  on: ["ok", "On"],
  connecting: ["note", "Connecting"],
  trouble: ["note", "Needs attention"],
  failed: ["fault", "Failed"],
};
const OFF = { state: "off", detail: "" };
/** Addresses by output, which the settings file keeps only while that output is on. */
const typed = {};

const lineOf = (name) => (now) => now.outputs[name] ?? OFF;
export const isOn = (line) => !["off", "failed"].includes(line.state);

/** A row with a name, a state and a control. `line(state)` gives the state and its detail. */
export function outputRow(label, hint, line, control, ...fields) {
  const pill = region(
    (now) => line(now).state,
    (now) => h(`span.pill.${STATES[now][0]}`, STATES[now][1]),
  );
  const detail = region(
    line,
    ({ state, detail }) => detail && h(`p.detail.${STATES[state][0]}`, prose(detail)),
    h("div", { role: "status" }),
  );
  const top = h("div.row.nowrap", h("div.grow", h("h3", label), h("p.lead", hint)), pill, control);
  return h(
    "div.output",
    { role: "group", "aria-label": label },
    top,
    fields.length > 0 && h("div.row", fields),
    detail,
  );
}

export function lineSwitch(label, wanted, flip) {
  const input = h("input.switch", { type: "checkbox", role: "switch", "aria-label": label });
  const show = () => (input.checked = wanted(state));
  input.onchange = () => flip(input.checked).then(show);
  watch(wanted, show);
  return input;
}

function output(name, label, hint, placeholder, ...more) {
  const line = lineOf(name);
  // One that is saved as on stays switched on when it fails, or it could never be switched off.
  const wanted = (now) => isOn(line(now)) || [now.settings.outputs[name]].flat().some((saved) => saved !== false);
  const read = (now) => typed[name] ?? (placeholder ? now.settings.outputs[name].join(", ") : "");
  const flip = (on) => {
    typed[name] = read(state);
    return act("switch", { output: name, on, address: typed[name] });
  };
  const write = (text) => {
    typed[name] = text ?? "";
    if (wanted(state)) flip(true);
  };
  const fields = placeholder ? [field("Address", { read, write }, { placeholder }), ...more] : [];
  return outputRow(label, hint, line, needingCamera(lineSwitch(label, wanted, flip)), ...fields);
}

function recorder(name, label, hint, ...fields) {
  const line = lineOf(name);
  const control = needingCamera(button("", () => act("switch", { output: name, on: !isOn(line(state)) })));
  const show = () => {
    const now = line(state),
      on = isOn(now);
    const elapsed = now.since_s ? ` ${clock(Math.max(Date.now() / 1000 - now.since_s, 0))}` : "";
    control.textContent = on ? `Stop ${name}${elapsed}` : `Start ${name}`;
    control.classList.toggle("danger", on);
  };
  const timer = setInterval(show, 500);
  onLeave(() => clearInterval(timer));
  watch(line, show);
  return outputRow(label, hint, line, control, ...fields);
}

export function outputsScreen() {
  const usual = (protocol) => `127.0.0.1:${constants.ports[protocol]}`;
  const secret = { read: () => "", write: setting("whip.token").write };
  const videos = [
    [null, "None"],
    ["camera", "Camera"],
    ["restored", "Restored"],
  ];
  const picture = card(
    "Picture",
    null,
    output("virtual_camera", "Virtual camera", "For Zoom, Teams and Meet."),
    output(
      "whip",
      "WHIP",
      "To a media server or a streaming service.",
      "https://example.com/whip",
      field("Token", secret, { type: "password", placeholder: "Unchanged" }),
    ),
    recorder("recording", "Recording", "The restored picture, as MP4."),
  );
  const curves = card(
    "Curves",
    null,
    output(
      "livelink",
      "Live Link",
      "For a MetaHuman in Unreal.",
      usual("Live Link"),
      field("Subject", setting("livelink.subject")),
    ),
    output("osc", "OSC", "For the Barefaced plugin, or your own program.", usual("OSC")),
    output("vmc", "VMC", "For VSeeFace and other avatar programs.", usual("VMC")),
    recorder(
      "take",
      "Takes",
      "Numbered files that Unreal imports.",
      field("Slate", setting("takes.slate")),
      menu("Reference video", setting("takes.video", null), () => videos),
    ),
  );
  const look = card(
    "Look",
    "A translucent visor lets others know that a headset is on.",
    slider("Visor", setting("visor"), { max: 1, format: (share) => (share ? percent(share) : "Off") }),
    radios("When tracking is lost, show", setting("fallback"), [
      ["blur", "Blur"],
      ["card", "A card"],
      ["camera", "The camera"],
    ]),
  );
  return [
    heading("Outputs", prose("What is on stays on next time, here and in `barefaced run`.")),
    h("div.columns", h("div.stack", picture, callCard()), h("div.stack", curves, look)),
    h("p.lead", `Recordings and takes go in ${constants.folder}. Settings are in ${constants.settings_file}.`),
  ];
}
