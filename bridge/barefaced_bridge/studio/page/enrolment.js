// Guided enrolment: the prompts, the coverage map, and the preview under a simulated headset.

import { h, sentence } from "./dom.js";
import { viewer } from "./pictures.js";
import { tune } from "./sounds.js";
import { act, region, state, watch } from "./store.js";
import { button, card, heading, notice, text } from "./widgets.js";

const COLUMNS = 7,
  ROWS = 5;

export const nameInput = (value) =>
  h("input", { type: "text", value, required: true, maxLength: 60, autocomplete: "off" });

export const adviceOn = (advice) =>
  advice.length > 0 && h("p.lead", `To improve it, extend it and: ${advice.join(", ")}.`);

const cancel = (label) => button(label, () => act("cancel"));
const again = (label, kind) => button(label, () => act("enrol", { extend: state.enrolment.extending }), kind);

/** What was clicked has gone, so the keyboard needs somewhere to be. */
function focused(element) {
  queueMicrotask(() => element.focus({ preventScroll: true }));
  return element;
}

function coverage() {
  const cells = Array.from({ length: COLUMNS * ROWS }, () => h("i"));
  const pointer = h("b");
  const map = h("div.coverage", { role: "img" }, cells, pointer);
  watch(
    (now) => now.enrolment?.coverage?.flat(),
    (seen) => {
      if (!seen) return;
      cells.forEach((cell, at) => cell.classList.toggle("seen", seen[at]));
      map.ariaLabel = `Your head has pointed in ${seen.filter(Boolean).length} of ${cells.length} directions`;
    },
  );
  watch(
    (now) => now.enrolment?.pointing,
    (at) => {
      pointer.hidden = !at;
      if (at)
        Object.assign(pointer.style, {
          left: `${(100 * (at[0] + 0.5)) / COLUMNS}%`,
          top: `${(100 * (at[1] + 0.5)) / ROWS}%`,
        });
    },
  );
  watch(
    (now) => now.settings.mirror.preview,
    (mirrored) => map.classList.toggle("mirrored", !mirrored),
  );
  return map;
}

function recording() {
  const waiting = { starting: "Getting ready…", building: "Building your profile…" };
  const prompt = text(({ enrolment }) => enrolment?.prompt ?? waiting[enrolment?.phase], "h1.prompt");
  prompt.ariaLive = "assertive";
  const progress = h("progress", { max: 1, "aria-label": "Enrolment" });
  watch(
    (now) => now.enrolment?.fraction ?? 0,
    (fraction) => (progress.value = fraction),
  );
  const checklist = h("ol.checklist");
  watch(
    ({ enrolment }) => [enrolment?.steps, enrolment?.step],
    ([steps, step]) => {
      const item = ({ name, done }, at) =>
        h(done ? "li.done" : "li", { "aria-current": at === step ? "step" : undefined }, name);
      if (steps) checklist.replaceChildren(...steps.map(item));
    },
  );
  const warn = (all) => all.map((each) => notice("note", each));
  const hindrances = region((now) => now.enrolment?.hindrances ?? [], warn, h("div.hindrances", { role: "status" }));
  const picture = viewer("Camera", "/whep/camera");
  picture.append(hindrances);
  return [
    h("div.heading", prompt, focused(cancel("Cancel"))),
    progress,
    h(
      "div.columns.wide-first",
      picture,
      card("Coverage", "Each way that your head points fills a dot.", coverage(), checklist),
    ),
  ];
}

function preview() {
  const { extending, advice, views } = state.enrolment;
  const input = nameInput(state.profiles[extending]?.name ?? (Object.keys(state.profiles).length ? "" : "Me"));
  const save = button(
    "Save and use",
    async () => {
      if (input.reportValidity() && (await act("keep", { name: input.value }))) location.hash = "live";
    },
    "primary",
  );
  const onsubmit = (event) => {
    event.preventDefault();
    save.click();
  };
  tune("good");
  return [
    heading("How does it look?", "A headset is being drawn on you, and removed. Move and talk as you would in a call."),
    h(
      "div.pair",
      viewer("With a simulated headset", "/whep/rehearsal/worn"),
      viewer("Restored", "/whep/rehearsal/restored"),
    ),
    h(
      "form.card",
      { onsubmit },
      h("div.row.bottom", h("label.field", "Name", focused(input)), save, again("Start again"), cancel("Discard")),
      h("div", h("p.lead", `${views} views. Nothing is stored until you save it.`), adviceOn(advice)),
    ),
  ];
}

function failed() {
  const choices = h("div.row", focused(again("Try again", "primary")), cancel("Cancel"));
  return [
    heading("That did not work", "Your profiles are as they were."),
    h(
      "div.columns",
      card("What went wrong", null, notice("fault", sentence(state.enrolment.message)), choices),
      viewer("Camera", "/whep/camera"),
    ),
  ];
}

const PHASES = { starting: recording, recording, building: recording, preview, failed };

export const enrolment = () =>
  region(
    (now) => PHASES[now.enrolment?.phase]?.name,
    (name) => PHASES[name]?.(),
  );
