// Where each cell goes on the map. A site is a disc, and each of its cells one slice of it.

const MARGIN_PX = 24;

/** Returns the pixels a metre, and a slice `{cell, x, y, radius, from, to}` a cell. North is up. */
export function layOut(cells, width, height) {
  const sites = [...Map.groupBy(cells, (cell) => cell.site).values()];
  const [east, spanX] = extent(cells.map((cell) => cell.x_m));
  const [north, spanY] = extent(cells.map((cell) => cell.y_m));
  const scale = Math.min((width - 2 * MARGIN_PX) / spanX, (height - 2 * MARGIN_PX) / spanY);
  const spacing = (Math.max(Math.sqrt(spanX * spanY * sites.length), spanX, spanY) * scale) / sites.length;
  const radius = Math.min(Math.max(0.26 * spacing, 3), 14);
  const slices = sites.flatMap((site) =>
    site.map((cell, index) => ({
      cell,
      x: width / 2 + (cell.x_m - east) * scale,
      y: height / 2 - (cell.y_m - north) * scale,
      radius,
      from: 2 * Math.PI * (0.25 + index / site.length),
      to: 2 * Math.PI * (0.25 + (index + 1) / site.length),
    })),
  );
  return { scale, slices };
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

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [(low + high) / 2, Math.max(high - low, 1)];
}
