// A 3D head that the outgoing curves move.

import { h } from "./dom.js";
import { project, rasterise, shade, SIZE } from "./raster.js";
import { constants } from "./store.js";

const EYEBALL_MM = 11;
const SKIN = [206, 214, 216];
const MOUTH = [52, 36, 42];
const WHITE = [240, 242, 242];
const IRIS = [46, 104, 98];
const PUPIL = [14, 20, 24];

const millimetres = (hundredths) => Float32Array.from(hundredths, (each) => each / 100);
const { skin, eyes, mouth } = constants.head;
const rest = millimetres(constants.head.vertices);
const shapes = constants.head.shapes.map(millimetres);
const pupils = millimetres(constants.head.pupils);

export function head() {
  const element = h("canvas.head", {
    width: SIZE,
    height: SIZE,
    role: "img",
    "aria-label": "A head that the curves move",
  });
  const picture = new ImageData(SIZE, SIZE),
    depths = new Float32Array(SIZE * SIZE);
  const put = (pixel, colour, light = 1) => {
    for (let channel = 0; channel < 3; channel++) picture.data[4 * pixel + channel] = colour[channel] * light;
    picture.data[4 * pixel + 3] = 255;
  };
  function draw({ curves }) {
    const curve = (name) => curves[constants.curves.indexOf(name)];
    const points = rest.slice();
    shapes.forEach((shape, index) => {
      if (curves[index] > 0.005) for (let at = 0; at < points.length; at++) points[at] += curves[index] * shape[at];
    });
    const screen = project(points, curve("HeadYaw"), curve("HeadPitch"), curve("HeadRoll")),
      light = shade(skin, screen);
    // On the wire an eye counts right and down as positive, where head space counts left and up.
    const looks = ["LeftEye", "RightEye"].map((eye, side) =>
      ["Yaw", "Pitch"].map((axis, at) => pupils[3 * side + at] - EYEBALL_MM * Math.sin(curve(eye + axis))),
    );
    picture.data.fill(0);
    depths.fill(-Infinity);
    rasterise(skin, screen, depths, (pixel, mix) => put(pixel, SKIN, mix(light)));
    rasterise(mouth, screen, depths, (pixel) => put(pixel, MOUTH));
    rasterise(eyes, screen, depths, (pixel, mix) => {
      const x = mix(points),
        look = looks[x > 0 ? 0 : 1],
        away = Math.hypot(x - look[0], mix(points, 1) - look[1]);
      put(pixel, away < 2.4 ? PUPIL : away < 5.8 ? IRIS : WHITE);
    });
    element.getContext("2d").putImageData(picture, 0, 0);
  }
  draw({ curves: constants.curves.map(() => 0) });
  return { element, draw };
}
