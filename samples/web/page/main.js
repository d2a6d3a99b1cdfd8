import { play } from "../webrtc/client.js";

const video = document.querySelector("video");
const waiting = new Map(); // Curves come ahead of their picture, and wait here under its RTP timestamp.
const meters = new Map();

play(video, "/whep", {
  onStatus: (text) => (document.querySelector("[role=status]").textContent = text),
  onCurves(message) {
    waiting.set(message.rtp_timestamp, message);
    if (waiting.size > 120) waiting.delete(waiting.keys().next().value);
  },
});

video.requestVideoFrameCallback(function shown(now, { rtpTimestamp }) {
  const message = waiting.get(rtpTimestamp);
  for (const group of message ? ["action_units", "curves"] : []) {
    for (const [name, value] of Object.entries(message[group])) meter(group, name).value = value;
  }
  video.requestVideoFrameCallback(shown);
});

function meter(group, name) {
  if (!meters.has(name)) {
    const label = document.getElementById(group).appendChild(document.createElement("label"));
    meters.set(name, document.createElement("meter"));
    meters.get(name).min = /Yaw|Pitch|Roll$/.test(name) ? -1 : 0; // Angles are signed, in radians.
    label.append(name, meters.get(name));
  }
  return meters.get(name);
}
