// The frame around the screens: navigation, the status, and what is wrong.

import { guestTile } from "./call.js";
import { fill, h, prose } from "./dom.js";
import { liveScreen } from "./live.js";
import { isOn, outputsScreen } from "./outputs.js";
import { profileScreen } from "./profiles.js";
import { setupScreen } from "./setup.js";
import { soundEvents, soundHint, sounds } from "./sounds.js";
import { act, listen, region, state, update, watch } from "./store.js";
import { tuningScreen } from "./tuning.js";
import { button, chip } from "./widgets.js";

const SCREENS = new Map([
  ["setup", ["Set up", setupScreen]],
  ["profile", ["Profile", profileScreen]],
  ["live", ["Live", liveScreen]],
  ["outputs", ["Outputs", outputsScreen]],
  ["tuning", ["Tuning", tuningScreen]],
]);

function status({ connected, camera, face, profile, paused }) {
  if (!connected) return ["fault", "Not connected"];
  if (camera === "stopped") return ["off", "No camera"];
  if (camera === "starting" || !face) return ["off", "Starting…"];
  if (face.worn && !profile.path) return ["note", "Enrol first"];
  if (face.stranger) return ["note", "Not recognised"];
  if (!face.tracked) return ["note", "No face in view"];
  if (paused) return ["note", "Removal paused"];
  return ["ok", face.worn ? "Headset removed" : "Tracking"];
}

function troubles(now) {
  const banner = (text, ...remedies) => h("div.banner", h("p", prose(text)), remedies);
  if (!now.connected)
    return banner("The studio has stopped. Run `barefaced studio` again, and use the link that it prints.");
  const retry = () => now.stopped && button("Try again", () => act("change", { settings: { input: {} } }));
  const enrol = "A headset is on, but there is no profile. Take it off, and enrol.";
  const stranger = "The wearer does not look like this profile. If it is yours, show your bare face for a moment.";
  const toProfile = () => state.screen !== "profile" && h("a.button", { href: "#profile" }, "Go to Profile");
  return [
    now.troubles.map((text) => banner(text, retry())),
    now.unenrolled && banner(enrol, toProfile()),
    now.stranger && banner(stranger, toProfile()),
  ];
}

function route() {
  const named = location.hash.slice(1);
  const usual = state.first_run || state.camera === "stopped" ? "setup" : "live";
  update({ screen: SCREENS.has(named) ? named : usual });
}

function start() {
  const main = document.querySelector("main");
  route();
  addEventListener("hashchange", () => {
    route();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  for (const [name, [label]] of SCREENS) {
    const link = h("a", { href: `#${name}` }, label);
    watch(
      (now) => now.screen === name,
      (here) => (link.ariaCurrent = here ? "page" : null),
    );
    document.querySelector("nav").append(link);
  }
  const pill = region(status, ([kind, text]) => h(`span.pill.${kind}`, text), h("span", { role: "status" }));
  const writing = ({ outputs }) => [outputs.recording, outputs.take].some((line) => line && isOn(line));
  const light = region(
    writing,
    (on) => on && h("a.pill.fault", { href: "#outputs", "aria-label": "Recording now" }, "Rec"),
  );
  fill(document.getElementById("status"), light, pill, chip("Sounds", sounds));
  region(
    ({ connected, troubles, camera, face, profile, screen }) => {
      const unenrolled = Boolean(face?.worn && !profile.path) && screen !== "profile",
        stranger = Boolean(face?.stranger);
      return { connected, troubles, stopped: camera === "stopped", unenrolled, stranger };
    },
    troubles,
    document.getElementById("troubles"),
  );
  region(
    (now) => now.screen,
    (name) => SCREENS.get(name)[1](),
    main,
  );
  watch(
    (now) => now.screen,
    (name) => (document.title = `${SCREENS.get(name)[0]} · Barefaced Studio`),
  );
  watch(
    (now) => now.connected,
    (connected) => (main.inert = !connected),
  );
  document.getElementById("corner").append(soundHint(), guestTile());
  soundEvents();
}

listen(
  "state",
  (news) => {
    update({ ...news, connected: true });
    if (!state.screen) start();
  },
  () => update({ connected: false }),
);
