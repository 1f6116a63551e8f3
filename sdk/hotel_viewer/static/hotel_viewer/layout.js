// Lays out the board for any ruleset. Land belongs to the hotel whose stretch of road is nearest.

import { minBy, range } from "./dom.js";
import { CELLS, buildBoxMean, buildField, findBoxes, boxCells, cellCentre, smoothMask, traceOutline } from "./grid.js";
import { HEIGHT, ROAD_WIDTH, Track, WIDTH, distance } from "./track.js";

const NOBODY = -1;
const KERB = ROAD_WIDTH / 2 + 6;
const FRONTAGE = KERB + 52;
const MAX_DEPTH = 290;
const MARGIN = 16;
const HEADROOM = 4;
const CAR_PARK_GROUND = { column: 0, row: 38, columns: 12, rows: 25 };
const DRIVEWAY = { column: 12, row: 48, columns: 6, rows: 8 };
// `share` is how much of the box must be on its hotel's land. The buildings' empty corners may stick out.
const BUILDINGS = { width: 184, height: 132, share: 0.8 };
const POOL = { width: 84, height: 52, share: 0.99 };

function nearest(roadPoints, x, y) {
  let point = null;
  let minSquare = Infinity;
  for (const other of roadPoints) {
    const square = (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y);
    if (square >= minSquare) continue;
    point = other;
    minSquare = square;
  }
  return { point, gap: Math.sqrt(minSquare) };
}

/** For each cell, find its distance from the middle of the road and the hotel that it belongs to. */
function assignLand(table, track) {
  const perSpace = Math.max(3, Math.round(track.spaceLength / 12));
  const roadPoints = range(table.spaces.length * perSpace).map((n) => {
    const { x, y, angle } = track.at((n + 0.5) / perSpace);
    const { left, right } = table.spaces[Math.floor(n / perSpace)];
    const heading = (angle * Math.PI) / 180;
    return { x, y, dx: Math.cos(heading), dy: Math.sin(heading), left, right };
  });
  const fronting = {
    left: roadPoints.filter(({ left }) => left !== null),
    right: roadPoints.filter(({ right }) => right !== null),
  };
  const depth = new Float32Array(CELLS);
  const owner = new Int8Array(CELLS).fill(NOBODY);
  for (let cell = 0; cell < CELLS; cell++) {
    const { x, y } = cellCentre(cell);
    if (Math.min(x, y, WIDTH - x, HEIGHT - y) < MARGIN) continue;
    const { point, gap } = nearest(roadPoints, x, y);
    const side = (x - point.x) * point.dy - (y - point.y) * point.dx > 0 ? "left" : "right";
    depth[cell] = gap;
    if (gap > MAX_DEPTH) continue;
    owner[cell] = point[side] ?? NOBODY;
    if (gap <= FRONTAGE || point[side] !== null) continue;
    // Neighbours may extend behind an unowned stretch of road, which connects the parts of one hotel.
    const neighbour = nearest(fronting[side], x, y);
    if (neighbour.gap < gap + (side === "left" ? 45 : 110)) owner[cell] = neighbour.point[side];
  }
  return { depth, owner, taken: new Uint8Array(CELLS), garden: new Uint8Array(CELLS) };
}

function clearBox({ owner, taken }, box) {
  for (const cell of boxCells(box)) [taken[cell], owner[cell]] = [1, NOBODY];
}

/** Find room near a point for the bank or town hall: on unowned land if possible, never on a frontage. */
function placePublicBuilding(land, near, width, height) {
  const { depth, owner, taken } = land;
  const open = (cell) => !taken[cell] && depth[cell] > (owner[cell] === NOBODY ? KERB + 4 : FRONTAGE);
  const owned = buildBoxMean(buildField((cell) => owner[cell] !== NOBODY));
  const box = minBy(
    findBoxes(buildBoxMean(buildField(open)), width, height),
    (box) => distance(box, near) + 80 * owned(box),
  );
  clearBox(land, box);
  return box;
}

/** Place a box on a hotel's free land, at the largest scale that fits and as near as possible to a point. */
function placeOnLand({ depth, taken }, interior, size, scales, near) {
  const free = buildBoxMean(buildField((cell) => depth[cell] > KERB + 30 && !taken[cell]));
  const own = buildBoxMean(buildField((cell) => interior[cell] > 0.75));
  const isSuitable = (box) => own(box) > size.share && box.row >= HEADROOM;
  for (const scale of scales) {
    const boxes = findBoxes(free, size.width * scale, size.height * scale).filter(isSuitable);
    if (!boxes.length) continue;
    const box = minBy(boxes, (box) => distance(box, near) - 900 * own(box));
    for (const cell of boxCells(box)) taken[cell] = 1;
    return { x: box.x, y: box.y, scale };
  }
  return null;
}

/** If a plot is too narrow for its buildings, use the room nearest to its first space, on anyone's land. */
function placeNearRoad(table, track, land, hotel) {
  const space = table.spaces.findIndex(({ left, right }) => left === hotel || right === hotel);
  const roadside = track.middle(space + 1, (table.spaces[space].left === hotel ? 1 : -1) * FRONTAGE);
  const anywhere = buildField(() => 1);
  return placeOnLand(land, anywhere, BUILDINGS, [0.3], roadside);
}

function layOutPlot(table, track, land, hotel) {
  const cells = range(CELLS)
    .filter((cell) => land.owner[cell] === hotel)
    .map(cellCentre);
  const mean = (axis) => cells.reduce((sum, cell) => sum + cell[axis], 0) / cells.length;
  const interior = smoothMask(buildField((cell) => land.owner[cell] === hotel));
  const middle = { x: mean("x"), y: mean("y") + 12 };
  const scales = [1.05, 0.98, 0.92, 0.84, 0.76, 0.68, 0.6, 0.5, 0.4, 0.3];
  const buildingsAt =
    placeOnLand(land, interior, BUILDINGS, scales, middle) ?? placeNearRoad(table, track, land, hotel);
  const { x, y, scale } = buildingsAt;
  const poolScales = [scale, scale * 0.8, scale * 0.65];
  const beside = placeOnLand(land, interior, POOL, poolScales, { x, y: y + 60 * scale });
  const inFront = { x: x + 64 * scale, y: y + 4 * scale, scale: scale * 0.65 };
  const pool = beside && distance(beside, buildingsAt) < 230 * scale ? beside : inFront;
  // The roofs rise above the room that was found for them, so keep trees out of that area too.
  for (const cell of range(CELLS)) {
    if (distance(cellCentre(cell), { x, y: y - 50 * scale }) < 60 * scale) land.taken[cell] = 1;
    land.garden[cell] ||= interior[cell] > 0.9;
  }
  return { outline: traceOutline(interior), buildingsAt, pool };
}

/** Scatter trees over the free land. The random generator has a fixed seed, so they never move. */
function placeTrees({ depth, owner, taken, garden }) {
  const isSuitable = (cell) =>
    owner[cell] === NOBODY ? depth[cell] > KERB + 4 : garden[cell] && depth[cell] > KERB + 26;
  const free = buildField((cell) => !taken[cell] && isSuitable(cell));
  const owned = buildBoxMean(buildField((cell) => owner[cell] !== NOBODY));
  const trees = [];
  let random = 7;
  for (const box of findBoxes(buildBoxMean(free), 40, 40)) {
    random = (random * 48271) % 2147483647;
    const share = owned(box);
    const chance = share === 0 ? 12 : share === 1 ? 1.3 : 0;
    if ((random % 1000) / 10 >= chance || trees.some((tree) => distance(tree, box) < 32)) continue;
    const kind = share ? 2 : (random >> 10) % 2;
    trees.push({ x: box.x, y: box.y, kind, scale: 0.8 + ((random >> 4) % 5) / 12 });
  }
  return trees;
}

export function computeLayout(table) {
  const track = new Track(table.spaces.length);
  const land = assignLand(table, track);
  clearBox(land, CAR_PARK_GROUND);
  for (const cell of boxCells(DRIVEWAY)) land.taken[cell] = 1;
  const carPark = { x: 62, y: 404 };
  const bank = placePublicBuilding(land, track.at(table.bank_line_after), 96, 104);
  const townHall = placePublicBuilding(land, track.at(table.town_hall_line_after), 104, 104);
  const plots = table.hotels.map((_, hotel) => layOutPlot(table, track, land, hotel));
  return { track, carPark, bank, townHall, plots, trees: placeTrees(land) };
}
