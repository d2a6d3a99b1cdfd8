import { connect, explain } from "./client.js";
import { element, say, toggle } from "./controls.js";

const wanted = { video: true, audio: true };
let call;

function show(inCall) {
  element("join").hidden = inCall;
  element("leave").hidden = !inCall;
  element(inCall ? "leave" : "join").focus();
}

/** The camera and the microphone, or whichever of them there is. */
async function devices() {
  const kinds = (await navigator.mediaDevices.enumerateDevices()).map((device) => device.kind);
  const video = kinds.includes("videoinput") && { width: { ideal: 1280 }, height: { ideal: 720 } };
  const audio = kinds.includes("audioinput");
  try {
    return video || audio ? await navigator.mediaDevices.getUserMedia({ video, audio }) : new MediaStream();
  } catch {
    throw new Error("Your camera or microphone cannot be used. Allow them for this page, and close other calls.");
  }
}

function apply(stream) {
  for (const track of stream?.getTracks() ?? []) track.enabled = wanted[track.kind];
}

element("join").onclick = async () => {
  let send;
  element("join").disabled = true;
  try {
    say("Joining…");
    element("self").srcObject = send = await devices();
    apply(send);
    call = await connect("/whep/call", { send });
    element("remote").srcObject = call.stream;
    show(true);
    say("In the call");
    await call.ended;
    say("The call has ended.");
  } catch (error) {
    say(explain(error));
  }
  for (const track of send?.getTracks() ?? []) track.stop();
  element("self").srcObject = element("remote").srcObject = null;
  element("join").disabled = false;
  show(false);
};
element("leave").onclick = () => call.close();
for (const kind of ["video", "audio"]) {
  toggle(kind, (on) => {
    wanted[kind] = on;
    apply(element("self").srcObject);
  });
}
