// What the three pages share.

export const element = (id) => document.getElementById(id);

export function say(text) {
  if (element("status").textContent !== text) element("status").textContent = text;
}

/** A button that stays pressed, starting from its `aria-pressed`. */
export function toggle(id, changed) {
  const button = element(id);
  button.onclick = () => {
    const pressed = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", pressed);
    changed(pressed);
  };
}
