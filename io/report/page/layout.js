// A plot for the rows of the input: two columns, a map, or a projection.

const valuesOf = ({ low, high, steps, positions }) =>
  positions.map((position) => low + ((high - low) * position) / steps);

function degrees(value, sides) {
  const size = Number(Math.abs(value).toPrecision(9));
  return `${size}°${size === 0 || size === 180 ? "" : sides[value > 0 ? 0 : 1]}`;
}

function planeAxes(data, plane, xRange, yRange) {
  if (plane.kind === "map") {
    const longitude = (v) => degrees(v - 360 * Math.round(v / 360), "EW");
    const latitude = (v) => (Math.abs(v) > 90 ? "" : degrees(v, "NS"));
    return [
      linearAxis("longitude", ...xRange, longitude, [1, 2, 3, 6, 10]),
      linearAxis("latitude", ...yRange, latitude),
    ];
  }
  const component = (axis, k) =>
    `component ${k + 1}: ${percent(axis.variance_share)} of the variance`;
  const titles = plane.kind === "columns" ? data.columns : [plane.x, plane.y].map(component);
  const blank = titles.length < 2 ? () => "" : null;
  return [linearAxis(titles[0], ...xRange), linearAxis(titles[1] ?? "", ...yRange, blank)];
}

// Shapes keep their proportions in what was clustered, unless that would leave a sliver.
function planePlot(name, data, plane, wide, [least, most]) {
  let ranges = [plane.x, plane.y].map(({ low, high }) => padded([low, high], wide ? 0.015 : 0.04));
  const units = [plane.x.unit, plane.y.unit];
  const latitude = (plane.y.low + plane.y.high) / 2;
  const global = plane.y.high - plane.y.low > 90;
  if (plane.kind === "map" && !global) units[0] = 1 / Math.max(0.1, Math.cos(radians(latitude)));
  const [across, up] = ranges.map(([low, high], k) => (high - low) / units[k]);
  const width = innerWidthOf(wide);
  const height = Math.round(Math.min(most, Math.max(least, (width * up) / across)));
  const stretch = across / width / (up / height);
  if (stretch < 6 && stretch > 1 / 6) {
    const factors = [Math.max(1, 1 / stretch), Math.max(1, stretch)];
    ranges = ranges.map((range, k) => padded(range, (factors[k] - 1) / 2));
  }
  const plot = new Plot(name, wide, height, ...planeAxes(data, plane, ...ranges));
  return [plot, plot.pixels(valuesOf(plane.x), valuesOf(plane.y))];
}

const radians = (angle) => (angle * Math.PI) / 180;

function planeNote(data, plane) {
  if (plane.kind === "components") {
    return ` The ${whole(data.column_count)} columns are projected on two principal components.`;
  }
  return plane.kind === "map" && data.column_count > 2 ? " The map omits the other columns." : "";
}
