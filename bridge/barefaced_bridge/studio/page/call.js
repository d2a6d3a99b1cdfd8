// Links for guests, and the guest.

import { play } from "../webrtc/client.js";
import { ask, h, toast } from "./dom.js";
import { findDevices } from "./setup.js";
import { onLeave, region, send, setting, state, watch } from "./store.js";
import { button, card, menu, text } from "./widgets.js";

function link(role, label, company) {
  const input = h("input", { type: "text", readOnly: true, "aria-label": label, onfocus: () => input.select() });
  watch(
    (now) => now.links[role],
    (address) => (input.value = address),
  );
  const copy = () =>
    navigator.clipboard.writeText(input.value).then(
      () => toast(`${label} copied.`, "ok"),
      () => toast("The browser did not allow copying. Select the link, and copy it yourself."),
    );
  const warning = h("p", "Whoever came by the present link is disconnected, and it stops working.");
  const replace = () =>
    ask(`Replace the ${label.toLowerCase()}?`, warning, "Replace", () => send("revoke", { link: role }), "danger");
  const top = h("div.row.nowrap", h("h3.grow", label), text(company, "span.lead"));
  const controls = h("div.row.nowrap", input, button("Copy", copy), button("Replace", replace, "quiet"));
  return h("div.output", { role: "group", "aria-label": label }, top, controls);
}

export function callCard() {
  findDevices();
  const microphones = (now) => {
    const names = now.devices?.microphones ?? [];
    return [
      [null, "None"],
      ...(names.length ? [["", "The system's default"]] : []),
      ...names.map((name) => [name, name]),
    ];
  };
  const local = new URL(state.links.call).origin === location.origin && /^(127\.|localhost)/.test(location.hostname);
  const reach = local ? " They work on this machine only, until the settings file has a public_url." : "";
  return card(
    "Guests",
    `A link lets someone see you, and never gives control.${reach}`,
    link("call", "Call link", (now) => (now.guest ? "Your guest is here" : "Nobody has joined")),
    link("watch", "Watch link", (now) => `${now.viewers} watching`),
    menu("Microphone", setting("audio.microphone", null), microphones, "For guests, WHIP and recordings."),
    text((now) => now.devices?.no_microphones, "p.lead"),
  );
}

/** It stays on every screen, and plays while the page is hidden, for the wearer is listening. */
export const guestTile = () =>
  region(
    (now) => now.guest && now.connected,
    (present) => {
      if (!present) return null;
      const video = h("video", { autoplay: true, playsInline: true, "aria-label": "Your guest" });
      const hint = h("figcaption");
      watch(
        (now) => Boolean(now.awake),
        (awake) => {
          video.muted = !awake;
          hint.textContent = awake ? "Your guest" : "Click anywhere to hear your guest";
        },
      );
      onLeave(play(video, "/whep/guest"));
      return h("figure.viewer.playing.guest", h("div.glass", video), hint);
    },
  );
