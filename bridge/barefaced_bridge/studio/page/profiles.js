// The profiles that there are, and what can be done with each.

import { token } from "../webrtc/client.js";
import { ask, h } from "./dom.js";
import { adviceOn, enrolment, nameInput } from "./enrolment.js";
import { viewer } from "./pictures.js";
import { act, region, send, setting } from "./store.js";
import { button, card, heading, needingCamera, toggle } from "./widgets.js";

function rename(key, name) {
  const input = nameInput(name);
  ask("Rename the profile", h("label.field", "Name", input), "Rename", () =>
    send("rename", { key, name: input.value }),
  );
  input.select();
}

function remove(key, name) {
  const warning = h("p", "Its pictures of your face are erased from this machine. That cannot be undone.");
  ask(`Delete “${name}”?`, warning, "Delete", () => send("delete", { key }), "danger");
}

function entry([key, { name, saved_s, views, advice }]) {
  const portrait = h("img", {
    alt: "",
    src: `/api/portraits/${encodeURIComponent(key)}?token=${token}&saved=${saved_s}`,
  });
  portrait.onerror = () => (portrait.style.visibility = "hidden");
  const day = new Date(1000 * saved_s).toLocaleDateString(undefined, { dateStyle: "medium" });
  const use = region(
    (now) => now.profile.key === key,
    (used) => {
      return used ? h("span.pill.ok", "In use") : button("Use", () => act("use", { key }), "primary");
    },
  );
  const actions = [
    needingCamera(button("Extend", () => act("enrol", { extend: key }))),
    button("Rename", () => rename(key, name), "quiet"),
    button("Delete", () => remove(key, name), "quiet"),
  ];
  const about = h("div.grow", h("h3", name), views > 0 && h("p.lead", `${views} views · ${day}`));
  return h(
    "li.profile",
    { "aria-label": name },
    portrait,
    h("div.stack.grow", h("div.row.top.nowrap", about, use), adviceOn(advice), h("div.row", actions)),
  );
}

function library() {
  const listed = region(
    (now) => Object.entries(now.profiles),
    (entries) => {
      if (entries.length) return h("ul.stack", entries.sort(([, a], [, b]) => b.saved_s - a.saved_s).map(entry));
      const steps = [
        "Take the headset off, and sit where you will sit in calls.",
        "Light your face from the front, and take off any glasses.",
        "Follow the prompts for 30 seconds, then judge the result.",
      ];
      return [
        h(
          "ol.steps",
          steps.map((step) => h("li", step)),
        ),
        h("p.lead", "No headset? You need no profile: go straight to ", h("a", { href: "#live" }, "Live"), "."),
      ];
    },
  );
  const other = region(
    (now) => now.profile,
    ({ path, key }) => {
      const outside = !key && h("p.lead.grow", `In use: ${path}`);
      const guard = toggle(
        "Only for its owner",
        setting("owner_only"),
        "A wearer who looks different does not get this face.",
      );
      return (
        path &&
        h(
          "div.output",
          guard,
          h(
            "div.row",
            outside,
            button("Use no profile", () => act("use", { key: null })),
          ),
        )
      );
    },
  );
  const start = needingCamera(button("New profile", () => act("enrol"), "primary"));
  return [
    heading("Profile", "What your face looks like, so that it can be given back. It stays on this machine.", start),
    h("div.columns", card("Your profiles", null, listed, other), viewer("Camera", "/whep/camera")),
  ];
}

export const profileScreen = () =>
  region(
    (now) => Boolean(now.enrolment),
    (busy) => (busy ? enrolment() : library()),
  );
