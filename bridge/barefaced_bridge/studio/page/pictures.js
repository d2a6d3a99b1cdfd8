// Moving pictures: WebRTC streams, and small stills that are fetched one after another.

import { play, request } from "../webrtc/client.js";
import { h } from "./dom.js";
import { running, watch, whileVisible } from "./store.js";
import { text } from "./widgets.js";

const STILL_MS = 150;
const WAITING = { starting: "Starting the camera…", stopped: "No camera is running", running: "Connecting…" };

/** The user's own picture, mirrored if they like it so. `layers` lie on it, and are mirrored with it. */
export function viewer(label, endpoint, ...layers) {
  const video = h("video", { autoplay: true, playsInline: true, muted: true, "aria-label": label });
  const glass = h("div.glass", video, layers);
  const figure = h(
    "figure.viewer",
    text((now) => WAITING[now.camera], "p.waiting"),
    glass,
    h("figcaption", label),
  );
  video.onresize = () => figure.style.setProperty("--shape", Math.max(video.videoWidth / video.videoHeight, 1.25));
  video.onplaying = () => figure.classList.add("playing");
  video.onemptied = () => figure.classList.remove("playing");
  watch(
    (now) => now.settings.mirror.preview,
    (on) => glass.classList.toggle("mirrored", on),
  );
  whileVisible(() => {
    const stop = play(video, endpoint);
    return () => {
      stop();
      video.srcObject = null;
    };
  }, running);
  return figure;
}

/** While the server has no such picture, `absent` is shown instead. */
export function still(name, label, absent) {
  const canvas = h("canvas", { role: "img", "aria-label": label, hidden: true });
  whileVisible(() => {
    let timer, stopped;
    (async function next() {
      const response = await request(`/api/pictures/${name}`).catch(() => null);
      const picture =
        response?.status === 200 &&
        (await response
          .blob()
          .then(createImageBitmap)
          .catch(() => null));
      if (stopped) return;
      canvas.hidden = !picture;
      if (picture) {
        Object.assign(canvas, { width: picture.width, height: picture.height });
        canvas.getContext("2d").drawImage(picture, 0, 0);
        picture.close();
      }
      timer = setTimeout(next, STILL_MS);
    })();
    return () => {
      stopped = canvas.hidden = true;
      clearTimeout(timer);
    };
  }, running);
  return h(`div.still.${name}`, h("p.waiting", absent), canvas);
}
