// The first run: the virtual camera's driver, the camera, and whatever else watches the face.

import { fill, h, newId } from "./dom.js";
import { still, viewer } from "./pictures.js";
import { act, constants, get, region, setting, state, update } from "./store.js";
import { button, card, field, heading, needingCamera, notice, radios, toggle } from "./widgets.js";

const TURNS = [0, 90, 180, 270].map((degrees) => [degrees, `${degrees}°`]);
const GEAR = {
  "Steam Link": "Quest Pro",
  ALVR: "Quest Pro",
  EyeTrackVR: "Eyes, when its own app has the cameras",
  Babble: "A mouth camera",
  "Live Link Face": "An iPhone",
};

export const findDevices = async () => update({ devices: await get("devices") });

function driver() {
  const result = h("div.grow.wide", { role: "status" }, notice("off", "Checking…"));
  const check = async () => {
    const { verdict, text } = await get("driver");
    const spare = verdict !== "ok" && h("p.lead", "Unreal, recordings and call links work without it.");
    fill(result, notice(verdict === "ok" ? "ok" : "note", text), spare);
  };
  check();
  return card(
    "Virtual camera",
    "Zoom, Teams and Meet see you through it.",
    h("div.row.top", result, button("Check again", check)),
  );
}

function cameras() {
  const source = setting("input.source", null);
  const among = (now) =>
    now.devices?.cameras.find((each) => [each.source, String(each.index)].includes(String(source.read(now))));
  const list = region(
    (now) => now.devices?.cameras,
    (found) => {
      if (!found) return notice("off", "Looking for cameras…");
      if (!found.length) return notice("note", "No camera was found. Plug one in, and look again.");
      const chosen = { read: (now) => among(now)?.source, write: source.write };
      return radios(
        "Camera",
        chosen,
        found.map(({ source, name }) => [source, name]),
        "choices",
      );
    },
  );
  const other = { read: (now) => (among(now) ? null : source.read(now)), write: (text) => text && source.write(text) };
  return card(
    "Camera",
    "Put it at eye level, about an arm's length away.",
    list,
    h("div.row.bottom", field("Or a stream, serial port or video file", other), button("Look again", findDevices)),
    radios("Rotate", setting("input.rotate"), TURNS),
    toggle("Mirror my preview", setting("mirror.preview"), "Others always see you the right way round."),
    toggle("The camera's picture comes mirrored", setting("mirror.input"), "Undoes it, so that left stays left."),
  );
}

function eyeCameras() {
  const list = newId();
  const offered = region(
    (now) => now.devices?.cameras ?? [],
    (found) => found.map(({ source, name }) => h("option", { value: source }, name)),
    h("datalist", { id: list }),
  );
  const named = (label, key, rivals) => {
    const cleared = Object.fromEntries(rivals.map((rival) => [rival, null]));
    const write = (text) => act("change", { settings: { eyes: { ...(text && cleared), [key]: text } } });
    return field(label, { read: setting(`eyes.${key}`).read, write }, { list, placeholder: "None" });
  };
  const sides = ({ settings: { eyes } }) =>
    ["left", "right"].filter((side) => (eyes[side] ?? eyes.side_by_side) !== null);
  return card(
    "Eye cameras",
    "Optional. They bring your real gaze and blinks. Give a camera's name, an address or a serial port.",
    h("div.row", named("Left eye", "left", ["side_by_side"]), named("Right eye", "right", ["side_by_side"])),
    named("Or both, side by side in one stream", "side_by_side", ["left", "right"]),
    region(
      sides,
      (shown) =>
        shown.length > 0 &&
        h(
          "div.pair.small",
          shown.map((side) => still(side, `The ${side} eye`, `No picture of the ${side} eye`)),
        ),
    ),
    offered,
  );
}

function trackers() {
  const switches = Object.entries(constants.trackers).map(([name, title]) => {
    const isIt = (entry) => entry.split("=")[0].trim().toLowerCase() === name;
    const write = (on) => {
      const { listen, ...regions } = state.settings.trackers;
      const freed = Object.entries(regions)
        .filter(([, source]) => source === name)
        .map(([part]) => [part, null]);
      const kept = listen.filter((entry) => !isIt(entry));
      act("change", { settings: { trackers: { ...Object.fromEntries(freed), listen: on ? [...kept, name] : kept } } });
    };
    const hint = [GEAR[title], `port ${constants.ports[title]}`].filter(Boolean).join(" · ");
    return toggle(title, { read: (now) => now.settings.trackers.listen.some(isIt), write }, hint);
  });
  return card(
    "Other trackers",
    "Optional. Listen to a headset or an app that tracks part of the face itself.",
    switches,
  );
}

export function setupScreen() {
  findDevices();
  const onward = async () => {
    const source = state.settings.input.source;
    if (await setting("input.source").write(source)) location.hash = state.profile.path ? "live" : "profile";
  };
  return [
    heading(
      "Set up",
      "Once. Nothing leaves this machine until you send it somewhere.",
      needingCamera(button("Continue", onward, "primary")),
    ),
    driver(),
    h("div.columns", cameras(), viewer("Preview", "/whep/camera")),
    h("div.columns", eyeCameras(), trackers()),
  ];
}
