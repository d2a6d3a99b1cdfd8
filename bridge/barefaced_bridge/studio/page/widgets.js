// Controls, each bound to something with `read(state)` and `write(value)`. All are the browser's own underneath.

import { fill, h, newId, prose } from "./dom.js";
import { region, running, watch } from "./store.js";

const caption = (label, hint) => h("span.caption", label, hint && h("small", hint));

export const heading = (title, lead, ...beside) =>
  h("div.heading", h("div", h("h1", title), h("p.lead", lead)), h("div.row", beside));

export const card = (title, lead, ...body) =>
  h("section.card", h("div", h("h2", title), lead && h("p.lead", lead)), body);

/** A state as a word and a colour, with what more there is to say of it. */
export const notice = (kind, text) => h(`p.notice.${kind}`, h("span", prose(text)));

/** A button that waits for its action. It stays focusable meanwhile, which a disabled one would not. */
export function button(label, action, kind = "plain") {
  const element = h(`button.${kind}`, { type: "button" }, label);
  element.onclick = async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    await Promise.resolve()
      .then(action)
      .finally(() => (element.ariaBusy = "false"));
  };
  return element;
}

export function needingCamera(control) {
  watch(running, (on) => (control.disabled = !on));
  return control;
}

export function toggle(label, { read, write }, hint) {
  const input = h("input.switch", { type: "checkbox", role: "switch", onchange: () => write(input.checked) });
  watch(read, (on) => (input.checked = on), true);
  return h("label.setting", caption(label, hint), input);
}

export function chip(label, { read, write }) {
  const element = h("button.chip", { onclick: () => write(element.ariaPressed !== "true") }, label);
  watch(read, (on) => (element.ariaPressed = String(on)), true);
  return element;
}

/** `options` are pairs of a value and its label. */
export function radios(label, { read, write }, options, kind = "segments") {
  const name = newId();
  const inputs = options.map(([value]) => h("input", { type: "radio", name, onchange: () => write(value) }));
  watch(read, (chosen) => inputs.forEach((input, at) => (input.checked = options[at][0] === chosen)), true);
  const labels = options.map(([, text], at) => h("label", inputs[at], h("span", text)));
  const group = h(`div.${kind}`, { role: "radiogroup", "aria-label": label }, labels);
  return kind === "segments" ? h("div.setting", caption(label), group) : group;
}

/** `options(state)` gives the pairs. */
export function menu(label, { read, write }, options, hint) {
  let pairs;
  const select = h("select", { onchange: () => write(pairs[select.selectedIndex][0]) });
  const show = ([chosen, offered]) => {
    pairs = offered.some(([value]) => value === chosen) ? offered : [...offered, [chosen, String(chosen)]];
    fill(
      select,
      pairs.map(([value, text]) => h("option", { selected: value === chosen }, text)),
    );
  };
  watch((now) => [read(now), options(now)], show, true);
  return h("label.setting", caption(label, hint), select);
}

export function slider(label, { read, write }, { min = 0, max, step = 0.05, format }) {
  const shown = h("span.amount", { "aria-hidden": "true" });
  const oninput = () => (shown.textContent = input.ariaValueText = format(input.valueAsNumber));
  const input = h("input", { type: "range", min, max, step, oninput, onchange: () => write(input.valueAsNumber) });
  const show = (value) => {
    input.value = value;
    oninput();
  };
  watch(read, show, true);
  return h("label.slider", caption(label), input, shown);
}

/** What was typed stays after a refusal, so that it can be corrected. Empty is the setting's default. */
export function field(label, { read, write }, properties = {}) {
  const onchange = () => write(input.value.trim() || null);
  const input = h("input", { type: "text", spellcheck: false, autocomplete: "off", onchange, ...properties });
  watch(read, (value) => (input.value = value ?? ""));
  return h("label.field", caption(label), input);
}

export const text = (select, selector = "span") => region(select, (value) => value, h(selector));

export const percent = (share) => `${Math.round(100 * share)}%`;
