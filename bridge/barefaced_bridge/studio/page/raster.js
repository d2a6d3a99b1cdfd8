// A small software renderer, for a machine whose GPU is busy with VR.

export const SIZE = 360;
const PX_PER_MM = 1.3;
const PIVOT = [0, -5, -60];
const LIGHT = [-0.36, 0.42, 0.83];

/** Screen x, screen y and nearness. As in the SDK: pitch first, then yaw, then roll. */
export function project(points, yaw, pitch, roll) {
  const [[cy, sy], [cp, sp], [cr, sr]] = [yaw, pitch, roll].map((angle) => [Math.cos(angle), Math.sin(angle)]);
  const screen = new Float32Array(points.length);
  for (let at = 0; at < points.length; at += 3) {
    const x = points[at] - PIVOT[0],
      y = points[at + 1] - PIVOT[1],
      z = points[at + 2] - PIVOT[2];
    const y1 = cp * y + sp * z,
      z1 = cp * z - sp * y,
      x1 = cy * x + sy * z1;
    screen[at] = SIZE / 2 + PX_PER_MM * (cr * x1 - sr * y1);
    screen[at + 1] = SIZE / 2 - PX_PER_MM * (sr * x1 + cr * y1);
    screen[at + 2] = PX_PER_MM * (cy * z1 - sy * x);
  }
  return screen;
}

/** How brightly each vertex is lit, under the index of its x. */
export function shade(skin, screen) {
  const normals = new Float32Array(screen.length);
  for (let at = 0; at < skin.length; at += 3) {
    const [a, b, c] = [3 * skin[at], 3 * skin[at + 1], 3 * skin[at + 2]];
    const ux = screen[b] - screen[a],
      uy = screen[a + 1] - screen[b + 1],
      uz = screen[b + 2] - screen[a + 2];
    const vx = screen[c] - screen[a],
      vy = screen[a + 1] - screen[c + 1],
      vz = screen[c + 2] - screen[a + 2];
    for (const corner of [a, b, c]) {
      normals[corner] += uy * vz - uz * vy;
      normals[corner + 1] += uz * vx - ux * vz;
      normals[corner + 2] += ux * vy - uy * vx;
    }
  }
  for (let at = 0; at < normals.length; at += 3) {
    const [x, y, z] = normals.subarray(at, at + 3);
    normals[at] = 0.34 + 0.66 * Math.max((x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2]) / (Math.hypot(x, y, z) || 1), 0);
  }
  return normals;
}

/** Calls `paint(pixel, mix)` where a triangle is the nearest so far. `mix(values, offset)` interpolates its corners. */
export function rasterise(triangles, screen, depths, paint) {
  let a, b, c, u, v;
  const mix = (values, offset = 0) =>
    (1 - u - v) * values[a + offset] + u * values[b + offset] + v * values[c + offset];
  const span = (axis) => {
    const along = [screen[a + axis], screen[b + axis], screen[c + axis]];
    return [Math.max(Math.ceil(Math.min(...along)), 0), Math.min(Math.max(...along), SIZE - 1)];
  };
  for (let at = 0; at < triangles.length; at += 3) {
    [a, b, c] = [3 * triangles[at], 3 * triangles[at + 1], 3 * triangles[at + 2]];
    const x0 = screen[a],
      y0 = screen[a + 1];
    const x1 = screen[b] - x0,
      y1 = screen[b + 1] - y0,
      x2 = screen[c] - x0,
      y2 = screen[c + 1] - y0;
    const area = x1 * y2 - x2 * y1;
    if (area >= 0) continue;
    const [[left, right], [top, bottom]] = [span(0), span(1)];
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        u = ((x - x0) * y2 - (y - y0) * x2) / area;
        v = ((y - y0) * x1 - (x - x0) * y1) / area;
        if (u < -1e-4 || v < -1e-4 || u + v > 1.0001) continue;
        const pixel = y * SIZE + x,
          depth = mix(screen, 2);
        if (depth < depths[pixel]) continue;
        depths[pixel] = depth;
        paint(pixel, mix);
      }
    }
  }
}
