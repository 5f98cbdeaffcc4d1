// Where each cell goes on the map. A site is a disc, and each of its cells one slice of it.

const MARGIN_PX = 24;

/** Returns the pixels a metre, `place(x_m, y_m)`, and a slice `{cell, x, y, radius, from, to}` a cell. North is up. */
export function layOut(cells, width, height, { zoom, centre }) {
  const sites = [...Map.groupBy(cells, (cell) => cell.site).values()];
  const [spanX, spanY] = ["x_m", "y_m"].map((axis) => extent(cells, axis).span);
  const middle = centre ?? middleOf(cells);
  const scale = zoom * Math.min((width - 2 * MARGIN_PX) / spanX, (height - 2 * MARGIN_PX) / spanY);
  const place = (x_m, y_m) => ({
    x: width / 2 + (x_m - middle.x_m) * scale,
    y: height / 2 - (y_m - middle.y_m) * scale,
  });
  const spacing = (Math.max(Math.sqrt(spanX * spanY * sites.length), spanX, spanY) * scale) / sites.length;
  const radius = Math.min(Math.max(0.26 * spacing, 3), 14);
  const slices = sites.flatMap((site) =>
    site.map((cell, index) => ({
      cell,
      ...place(cell.x_m, cell.y_m),
      radius,
      from: 2 * Math.PI * (0.25 + index / site.length),
      to: 2 * Math.PI * (0.25 + (index + 1) / site.length),
    })),
  );
  return { scale, place, slices };
}

/** The slice at or near a point, if any. */
export function sliceAt(slices, x, y) {
  let nearest;
  let least = 24;
  for (const slice of slices) {
    const middle = (slice.from + slice.to) / 2;
    const distance = Math.hypot(slice.x + Math.cos(middle) - x, slice.y + Math.sin(middle) - y);
    if (distance < least) [nearest, least] = [slice, distance];
  }
  return nearest;
}

export function middleOf(cells) {
  return { x_m: extent(cells, "x_m").middle, y_m: extent(cells, "y_m").middle };
}

function extent(cells, axis) {
  const values = cells.map((cell) => cell[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return { middle: (low + high) / 2, span: Math.max(high - low, 1) };
}
