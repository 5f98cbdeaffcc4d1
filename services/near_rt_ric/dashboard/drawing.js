// Paints the map, from the ground up.

import { colour, line, roundUp } from "./canvas.js";

export function paintGrid(context, width, height, scale) {
  const metres = roundUp(60 / scale);
  const pixels = metres * scale;
  context.strokeStyle = colour("line");
  context.globalAlpha = 0.5;
  for (let at = 0.5; at < Math.max(width, height); at += pixels) {
    for (const ends of [[[at, 0], [at, height]], [[0, height - at], [width, height - at]]]) {
      line(context, ends);
      context.stroke();
    }
  }
  context.globalAlpha = 1;
  context.fillStyle = context.strokeStyle = colour("muted");
  line(context, [[0.5, height - 6], [0.5, height - 0.5], [pixels, height - 0.5], [pixels, height - 6]]);
  context.stroke();
  context.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 6, height - 5);
}

export function paintSurges(context, { place, scale }, surges) {
  context.fillStyle = colour("fault");
  for (const { x_m, y_m, radius_m, factor } of surges) {
    const { x, y } = place(x_m, y_m);
    outline(context, { x, y, radius: radius_m * scale, from: 0, to: 2 * Math.PI }, 1);
    context.globalAlpha = 0.13;
    context.fill();
    context.globalAlpha = 1;
    context.fillText(`surge ×${factor}`, x - 24, Math.max(y - radius_m * scale + 16, 12));
  }
}

/** The users of the selected cell are joined to it. */
export function paintUsers(context, { place }, ues, selected) {
  const users = ues.cell.map((cell, index) => ({ cell, ...place(ues.x_m[index], ues.y_m[index]) }));
  context.globalAlpha = 0.6;
  context.fillStyle = context.strokeStyle = colour("user");
  for (const { x, y, cell } of users) {
    if (cell >= 0) context.fillRect(x - 1, y - 1, 2, 2);
    if (cell !== selected?.cell.id) continue;
    line(context, [[x, y], [selected.x, selected.y]]);
    context.stroke();
  }
  context.globalAlpha = 1;
  context.fillStyle = colour("fault");
  for (const { x, y, cell } of users) if (cell < 0) context.fillRect(x - 2, y - 2, 4, 4);
}

export function paintCells(context, slices, selected) {
  // Small paths, one style at a time: a single path of a thousand slices is far slower to fill.
  const paint = (some, how, name, size = () => 1) => {
    context.fillStyle = context.strokeStyle = colour(name);
    for (const slice of some) {
      outline(context, slice, size(slice.cell));
      context[how]();
    }
  };
  const awake = slices.filter(({ cell }) => cell.on);
  paint(slices.filter(({ cell }) => cell.on === false), "stroke", "asleep");
  paint(slices.filter(({ cell }) => cell.on === null), "stroke", "line");
  paint(awake, "fill", "awake");
  paint(awake, "fill", "own", (cell) => Math.sqrt(Math.min(cell.prb_dl_pct ?? 0, 100) / 100));
  paint(awake, "stroke", "own");
  context.lineWidth = 2;
  paint(slices.filter(({ cell }) => cell.pinned), "stroke", "warning");
  paint(selected ? [selected] : [], "stroke", "text", () => 1.3);
}

function outline(context, { x, y, radius, from, to }, size) {
  context.beginPath();
  if (to - from < 6) context.moveTo(x, y);
  context.arc(x, y, radius * size, from, to);
  context.closePath();
}
