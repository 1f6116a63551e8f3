// Where things stand, for any ruleset: land goes to the hotel whose stretch of road is nearest.

import { range } from "./dom.js";
import { CELLS, boxesIn, cellsOf, centreOf, field, meansOf, outlineOf, softened } from "./grid.js";
import { HEIGHT, ROAD, Track, WIDTH, distance } from "./track.js";

const NOBODY = -1;
const KERB = ROAD / 2 + 6;
const FRONTAGE = KERB + 52;
const DEEPEST = 290;
const MARGIN = 16;
const HEADROOM = 4;
const CAR_PARK_GROUND = { column: 0, row: 38, columns: 12, rows: 25 };
const DRIVEWAY = { column: 12, row: 48, columns: 6, rows: 8 };
// `share` of each must be on its hotel's land: the corners of a skyline are empty, and may stick out.
const COMPOUND = { width: 184, height: 132, share: 0.8 };
const POOL = { width: 84, height: 52, share: 0.99 };

export const cheapest = (options, cost) =>
  options.reduce((best, option) => (cost(option) < cost(best) ? option : best));

function nearest(posts, x, y) {
  let post = null;
  let least = Infinity;
  for (const other of posts) {
    const square = (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y);
    if (square >= least) continue;
    post = other;
    least = square;
  }
  return { post, away: Math.sqrt(least) };
}

/** For each cell, how far it is from the road's middle and which hotel's land it is. */
function survey(table, track) {
  const each = Math.max(3, Math.round(track.spaceLength / 12));
  const posts = range(table.spaces.length * each).map((n) => {
    const { x, y, angle } = track.at((n + 0.5) / each);
    const { left, right } = table.spaces[Math.floor(n / each)];
    const heading = (angle * Math.PI) / 180;
    return { x, y, dx: Math.cos(heading), dy: Math.sin(heading), left, right };
  });
  const fronting = {
    left: posts.filter(({ left }) => left !== null),
    right: posts.filter(({ right }) => right !== null),
  };
  const depth = new Float32Array(CELLS);
  const owner = new Int8Array(CELLS).fill(NOBODY);
  for (let cell = 0; cell < CELLS; cell++) {
    const { x, y } = centreOf(cell);
    if (Math.min(x, y, WIDTH - x, HEIGHT - y) < MARGIN) continue;
    const { post, away } = nearest(posts, x, y);
    const side = (x - post.x) * post.dy - (y - post.y) * post.dx > 0 ? "left" : "right";
    depth[cell] = away;
    if (away > DEEPEST) continue;
    owner[cell] = post[side] ?? NOBODY;
    if (away <= FRONTAGE || post[side] !== null) continue;
    // Behind a vacant frontage the neighbours spread out, which joins up the parts of one hotel.
    const neighbour = nearest(fronting[side], x, y);
    if (neighbour.away < away + (side === "left" ? 45 : 110)) owner[cell] = neighbour.post[side];
  }
  return { depth, owner, taken: new Uint8Array(CELLS), garden: new Uint8Array(CELLS) };
}

function clear({ owner, taken }, box) {
  for (const cell of cellsOf(box)) [taken[cell], owner[cell]] = [1, NOBODY];
}

/** Room near a point for a public building, on nobody's land if there is any, and never on a frontage. */
function reserve(land, near, width, height) {
  const { depth, owner, taken } = land;
  const open = (cell) => !taken[cell] && depth[cell] > (owner[cell] === NOBODY ? KERB + 4 : FRONTAGE);
  const owned = meansOf(field((cell) => owner[cell] !== NOBODY));
  const box = cheapest(
    boxesIn(meansOf(field(open)), width, height),
    (box) => distance(box, near) + 80 * owned(box),
  );
  clear(land, box);
  return box;
}

/** The largest copy of `size` that fits on a hotel's free land, as near as can be to a point. */
function settle({ depth, taken }, interior, size, scales, near) {
  const free = meansOf(field((cell) => depth[cell] > KERB + 30 && !taken[cell]));
  const own = meansOf(field((cell) => interior[cell] > 0.75));
  const suits = (box) => own(box) > size.share && box.row >= HEADROOM;
  for (const scale of scales) {
    const boxes = boxesIn(free, size.width * scale, size.height * scale).filter(suits);
    if (!boxes.length) continue;
    const box = cheapest(boxes, (box) => distance(box, near) - 900 * own(box));
    for (const cell of cellsOf(box)) taken[cell] = 1;
    return { x: box.x, y: box.y, scale };
  }
  return null;
}

/** For a plot that is a mere sliver: the nearest room to its first space, on anyone's land. */
function squeezedIn(table, track, land, hotel) {
  const space = table.spaces.findIndex(({ left, right }) => left === hotel || right === hotel);
  const roadside = track.middle(space + 1, (table.spaces[space].left === hotel ? 1 : -1) * FRONTAGE);
  return settle(
    land,
    field(() => 1),
    COMPOUND,
    [0.3],
    roadside,
  );
}

function plotOf(table, track, land, hotel) {
  const cells = range(CELLS)
    .filter((cell) => land.owner[cell] === hotel)
    .map(centreOf);
  const mean = (axis) => cells.reduce((sum, cell) => sum + cell[axis], 0) / cells.length;
  const interior = softened(field((cell) => land.owner[cell] === hotel));
  const middle = { x: mean("x"), y: mean("y") + 12 };
  const scales = [1.05, 0.98, 0.92, 0.84, 0.76, 0.68, 0.6, 0.5, 0.4, 0.3];
  const compound = settle(land, interior, COMPOUND, scales, middle) ?? squeezedIn(table, track, land, hotel);
  const { x, y, scale } = compound;
  const beside = settle(land, interior, POOL, [scale, scale * 0.8, scale * 0.65], { x, y: y + 60 * scale });
  const inFront = { x: x + 64 * scale, y: y + 4 * scale, scale: scale * 0.65 };
  const pool = beside && distance(beside, compound) < 230 * scale ? beside : inFront;
  // The roofs rise above the room that was found for them, and no tree may grow through one.
  for (const cell of range(CELLS)) {
    if (distance(centreOf(cell), { x, y: y - 50 * scale }) < 60 * scale) land.taken[cell] = 1;
    land.garden[cell] ||= interior[cell] > 0.9;
  }
  return { outline: outlineOf(interior), compound, pool };
}

/** Trees wherever nothing else stands, the same ones every time. */
function treesOf({ depth, owner, taken, garden }) {
  const suits = (cell) =>
    owner[cell] === NOBODY ? depth[cell] > KERB + 4 : garden[cell] && depth[cell] > KERB + 26;
  const free = field((cell) => !taken[cell] && suits(cell));
  const owned = meansOf(field((cell) => owner[cell] !== NOBODY));
  const trees = [];
  let luck = 7;
  for (const box of boxesIn(meansOf(free), 40, 40)) {
    luck = (luck * 48271) % 2147483647;
    const share = owned(box);
    const chance = share === 0 ? 12 : share === 1 ? 1.3 : 0;
    if ((luck % 1000) / 10 >= chance || trees.some((tree) => distance(tree, box) < 32)) continue;
    trees.push({
      x: box.x,
      y: box.y,
      kind: share ? 2 : (luck >> 10) % 2,
      scale: 0.8 + ((luck >> 4) % 5) / 12,
    });
  }
  return trees;
}

export function layOut(table) {
  const track = new Track(table.spaces.length);
  const land = survey(table, track);
  clear(land, CAR_PARK_GROUND);
  for (const cell of cellsOf(DRIVEWAY)) land.taken[cell] = 1;
  const carPark = { x: 62, y: 404 };
  const bank = reserve(land, track.at(table.bank_line_after), 96, 104);
  const townHall = reserve(land, track.at(table.town_hall_line_after), 104, 104);
  const plots = table.hotels.map((_, hotel) => plotOf(table, track, land, hotel));
  return { track, carPark, bank, townHall, plots, trees: treesOf(land) };
}
