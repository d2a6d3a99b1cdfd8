import { explain, play, request } from "./client.js";
import { element, say, toggle } from "./controls.js";

play(element("remote"), "/whep/guest");
play(element("self"), "/whep");
toggle("sound", (on) => (element("remote").muted = !on));
for (const id of ["call", "watch"]) element(id).onfocus = () => element(id).select();

async function refresh() {
  try {
    const state = await (await request("/links")).json();
    for (const id of ["call", "watch"]) if (element(id).value !== state[id]) element(id).value = state[id];
    say(`${state.guest ? "Your guest is here" : "Waiting for a guest"}. ${state.viewers} watching.`);
  } catch (error) {
    say(explain(error));
  }
  setTimeout(refresh, 1000);
}
refresh();
