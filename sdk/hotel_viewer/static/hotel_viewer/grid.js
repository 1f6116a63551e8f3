// The board as a grid of small cells, to find free room and to outline areas. A field has a value per cell.

import { pathThrough } from "./dom.js";
import { HEIGHT, WIDTH } from "./track.js";

export const CELL = 8;
const COLUMNS = WIDTH / CELL;
const ROWS = HEIGHT / CELL;
export const CELLS = COLUMNS * ROWS;

export const cellCentre = (cell) => ({
  x: ((cell % COLUMNS) + 0.5) * CELL,
  y: (Math.floor(cell / COLUMNS) + 0.5) * CELL,
});

export function buildField(getValue) {
  const values = new Float32Array(CELLS);
  for (let cell = 0; cell < CELLS; cell++) values[cell] = getValue(cell);
  return values;
}

/** Return a function that gives a field's mean over any box in constant time, from a summed-area table. */
export function buildBoxMean(values) {
  const stride = COLUMNS + 1;
  const sums = new Float32Array(stride * (ROWS + 1));
  for (let row = 0; row < ROWS; row++) {
    for (let column = 0, line = 0; column < COLUMNS; column++) {
      line += values[row * COLUMNS + column];
      sums[(row + 1) * stride + column + 1] = sums[row * stride + column + 1] + line;
    }
  }
  return ({ column, row, columns, rows }) => {
    const [top, bottom] = [row * stride + column, (row + rows) * stride + column];
    return (sums[bottom + columns] - sums[bottom] - sums[top + columns] + sums[top]) / (columns * rows);
  };
}

/** Every box of this size that lies wholly on cells of value 1. `x` and `y` are its centre. */
export function findBoxes(boxMean, width, height) {
  const [columns, rows] = [Math.ceil(width / CELL), Math.ceil(height / CELL)];
  const boxes = [];
  for (let row = 0; row + rows <= ROWS; row++) {
    for (let column = 0; column + columns <= COLUMNS; column++) {
      if (boxMean({ column, row, columns, rows }) < 1) continue;
      boxes.push({ column, row, columns, rows, x: (column + columns / 2) * CELL, y: (row + rows / 2) * CELL });
    }
  }
  return boxes;
}

export function boxCells({ column, row, columns, rows }) {
  return Array.from(
    { length: columns * rows },
    (_, n) => (row + Math.floor(n / columns)) * COLUMNS + column + (n % columns),
  );
}

function blur(values) {
  const boxMean = buildBoxMean(values);
  const result = new Float32Array(CELLS);
  for (let row = 1; row < ROWS - 1; row++) {
    for (let column = 1; column < COLUMNS - 1; column++) {
      result[row * COLUMNS + column] = boxMean({ column: column - 1, row: row - 1, columns: 3, rows: 3 });
    }
  }
  return result;
}

/** Turn a mask of cells into a field that falls off smoothly at its edge. */
export const smoothMask = (mask) => blur(blur(blur(mask)));

/** Trace a path just inside the edge of a smoothed mask, by marching squares. */
export function traceOutline(values) {
  const LEVEL = 0.66;
  const links = new Map();
  const edge = (a, b) => Math.min(a, b) * CELLS + Math.max(a, b);
  for (let cell = 0; cell < CELLS - COLUMNS - 1; cell++) {
    if (Math.abs(values[cell] - LEVEL) > 0.6) continue;
    const corners = [cell, cell + 1, cell + COLUMNS + 1, cell + COLUMNS];
    const inside = (side) => values[corners[side % 4]] > LEVEL;
    const sideAt = (side) => edge(corners[side % 4], corners[(side + 1) % 4]);
    for (let side = 0; side < 4; side++) {
      if (inside(side) || !inside(side + 1)) continue;
      let exit = side + 1;
      while (inside(exit + 1)) exit++;
      links.set(sideAt(side), sideAt(exit));
    }
  }
  const crossing = (key) => {
    const [a, b] = [Math.floor(key / CELLS), key % CELLS];
    const share = (LEVEL - values[a]) / (values[b] - values[a]);
    const [from, to] = [cellCentre(a), cellCentre(b)];
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  };
  const loops = [];
  for (const first of links.keys()) {
    const loop = [];
    for (let key = first; links.has(key);) {
      const next = links.get(key);
      loop.push(crossing(key));
      links.delete(key);
      key = next;
    }
    loops.push(loop);
  }
  // Tiny loops are dropped, unless there are no others.
  const large = loops.filter((loop) => loop.length > 28);
  return (large.length ? large : loops).map((loop) => `${pathThrough(loop)}Z`).join("");
}
