// The server's state, and the parts of the page that follow it.

import { explain, request, token } from "../webrtc/client.js";
import { clearToast, fill, h, toast } from "./dom.js";

const RETRY_MS = 1500;
const watchers = new Set();
let leavers = [];

export const state = { visible: !document.hidden, connected: true };
export const get = async (name) => (await request(`/api/${name}`)).json();
export const constants = await get("constants");

export function update(changes) {
  Object.assign(state, changes);
  for (const watcher of watchers) watcher();
}

/** Runs when the region that is being built is replaced. */
export const onLeave = (leave) => leavers.push(leave);

/** Renders now, whenever the selected value changes, and after a refusal if `afterRefusal`. */
export function watch(select, render, afterRefusal = false) {
  let shown = {};
  const watcher = () => {
    const value = select(state);
    const text = JSON.stringify([value, afterRefusal && state.refusals]);
    if (text === shown) return;
    shown = text;
    render(value);
  };
  watchers.add(watcher);
  onLeave(() => watchers.delete(watcher));
  watcher();
}

/** An element whose content is built anew for each value. */
export function region(select, build, element = h("div.contents")) {
  const own = [];
  const leave = () => own.splice(0).forEach((each) => each());
  onLeave(leave);
  watch(select, (value) => {
    leave();
    const outer = leavers;
    leavers = own;
    fill(element, build(value));
    leavers = outer;
  });
  return element;
}

/** Keeps something going only while the page can be seen: a wearer's machine has better things to do. */
export function whileVisible(start, wanted = () => true) {
  region(
    (now) => now.visible && now.connected && wanted(now),
    (on) => void (on && onLeave(start())),
  );
}

/** Follows one of the server's sockets, and reconnects. Returns what stops it. */
export function listen(name, hear, lost = () => {}) {
  let socket, timer;
  (function open() {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/${name}?token=${token}`);
    socket.onmessage = ({ data }) => hear(JSON.parse(data));
    socket.onclose = () => {
      lost();
      timer = setTimeout(open, RETRY_MS);
    };
  })();
  return () => {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
}

/** Asks the server to do something. A refusal is thrown, in the server's words. */
export async function send(action, details = {}) {
  clearToast();
  const body = JSON.stringify({ do: action, ...details });
  try {
    const response = await request("/api/do", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body,
    });
    update(await response.json());
  } catch (error) {
    update({ refusals: (state.refusals ?? 0) + 1 });
    throw new Error(explain(error));
  }
}

/** As `send`, but shows a refusal itself. Resolves to whether it was done. */
export const act = (action, details) =>
  send(action, details).then(
    () => true,
    (error) => (toast(error.message), false),
  );

/** A setting by its dotted name, as the controls take it. */
export function setting(name, otherwise) {
  const path = name.split(".");
  return {
    read: (now) => path.reduce((table, key) => table?.[key], now.settings) ?? otherwise,
    write: (value) => act("change", { settings: path.reduceRight((inner, key) => ({ [key]: inner }), value) }),
  };
}

/** A choice that concerns only this browser, in the same form. */
export function preference(name, otherwise) {
  state[name] ??= JSON.parse(localStorage.getItem(name)) ?? otherwise;
  return {
    read: (now) => now[name],
    write(value) {
      localStorage.setItem(name, JSON.stringify(value));
      update({ [name]: value });
    },
  };
}

export const running = (now) => now.camera === "running";

document.addEventListener("visibilitychange", () => update({ visible: !document.hidden }));
