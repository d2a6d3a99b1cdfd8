import { play } from "./client.js";
import { element, say, toggle } from "./controls.js";

play(element("remote"), "/whep", { onStatus: say });
toggle("sound", (on) => (element("remote").muted = !on));
