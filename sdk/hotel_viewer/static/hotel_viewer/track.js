// The road: one winding loop, divided into any number of spaces. Cars drive clockwise, so left is outside.

export const WIDTH = 1400;
export const HEIGHT = 840;
export const ROAD_WIDTH = 64;

// The road's corners. It bends inwards to leave room for the plots outside.
const CORNERS = [
  [175, 470],
  [175, 305],
  [300, 270],
  [385, 215],
  [425, 90],
  [615, 75],
  [695, 195],
  [800, 275],
  [945, 270],
  [1115, 220],
  [1305, 255],
  [1335, 425],
  [1215, 535],
  [1115, 595],
  [1075, 735],
  [910, 750],
  [835, 615],
  [690, 570],
  [550, 610],
  [410, 630],
  [285, 610],
  [175, 570],
];
const POINT_SPACING = 4;

const interpolate = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function roundCorners(corners) {
  return corners.flatMap((corner, index) => {
    const next = corners[(index + 1) % corners.length];
    return [interpolate(corner, next, 0.25), interpolate(corner, next, 0.75)];
  });
}

function resample(loop) {
  const points = [];
  let ahead = 0;
  loop.forEach((from, index) => {
    const to = loop[(index + 1) % loop.length];
    const length = distance(from, to);
    for (; ahead < length; ahead += POINT_SPACING) points.push(interpolate(from, to, ahead / length));
    ahead -= length;
  });
  return points;
}

/** Positions along the road are measured in spaces: space n runs from n - 1 to n. */
export class Track {
  constructor(spaces) {
    let loop = CORNERS.map(([x, y]) => ({ x, y }));
    for (let pass = 0; pass < 5; pass++) loop = roundCorners(loop);
    const points = resample(loop);
    // Space 1 begins level with the middle of the board, on the left.
    const start = points.length - 6;
    this.points = [...points.slice(start), ...points.slice(0, start)];
    this.spaces = spaces;
    this.spaceLength = (this.points.length * POINT_SPACING) / spaces;
  }

  /** The point this far along and `offset` units to the left, with the heading there in degrees. */
  at(along, offset = 0) {
    const count = this.points.length;
    const place = (along / this.spaces) * count;
    const point = (shift) => this.points[(((Math.floor(place) + shift) % count) + count) % count];
    const { x, y } = interpolate(point(0), point(1), place - Math.floor(place));
    const heading = Math.atan2(point(3).y - point(-2).y, point(3).x - point(-2).x);
    return {
      x: x + Math.sin(heading) * offset,
      y: y - Math.cos(heading) * offset,
      angle: (heading * 180) / Math.PI,
    };
  }

  middle(space, offset = 0) {
    return this.at(space - 0.5, offset);
  }

  /** Points between two positions, close enough together to look like a curve. */
  pointsBetween(from, to, offset = 0) {
    const count = Math.max(2, Math.ceil(((to - from) * this.spaceLength) / 8));
    return Array.from({ length: count + 1 }, (_, n) => this.at(from + ((to - from) * n) / count, offset));
  }
}
