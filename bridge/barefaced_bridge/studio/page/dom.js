// Building elements. Strings only ever become text nodes, so nothing that a user typed can become markup.

/** `h("button.primary", {onclick}, "Save")`. Names with a dash, and `role` and `list`, are attributes. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (/-|^role$|^list$/.test(name)) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A message from Barefaced, in which commands are `quoted`. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

let made = 0;
export const newId = () => `id${++made}`;

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** A fault stays until it is dismissed, or something else is tried. */
export function toast(text, kind = "fault") {
  const shelf = document.getElementById("toasts");
  const close = h("button.quiet", { "aria-label": "Dismiss", onclick: () => note.remove() }, "×");
  const note = h(`div.toast.${kind}`, h("p", prose(text)), close);
  fill(shelf, note);
  if (kind !== "fault") setTimeout(() => note.remove(), 4000);
}

export const clearToast = () => fill(document.getElementById("toasts"));

/** A dialog that closes once `confirm` has succeeded, and shows why if it has not. */
export function ask(title, body, label, confirm, kind = "primary") {
  const id = newId();
  const failure = h("p.failure", { role: "alert" });
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const onsubmit = async (event) => {
    event.preventDefault();
    await confirm().then(
      () => dialog.close(),
      (error) => fill(failure, prose(error.message)),
    );
  };
  const buttons = h("div.row.end", cancel, h(`button.${kind}`, label));
  const form = h("form.stack", { onsubmit }, h("h2", { id }, title), body, failure, buttons);
  const dialog = h("dialog", { "aria-labelledby": id, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
