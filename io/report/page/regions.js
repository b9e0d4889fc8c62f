// The panels of CLEVER's result.

const unrewarded = [150, 163, 177];
const ramp = [[232, 185, 35], [238, 130, 50], [205, 50, 60], [110, 15, 80]];
const rgb = (channels) => `rgb(${channels.map(Math.round).join(" ")})`;

// Lists what the map can be coloured by. Rewards grow as a power of the size, so a few regions dwarf
// the rest: hence the square root.
function colourings(data) {
  const tested = data.verdict !== "";
  const rewarded = (region) => (region.reward === 0 || (tested && !region.stands_out) ? null : region.reward);
  const numeric = indices(data.statistics).filter((s) => typeof data.regions[0].statistics[s] !== "string");
  return [
    { name: "reward", of: rewarded, bend: Math.sqrt,
      note: ` (square-root scale; grey ${tested ? "does not stand out from chance" : "is 0"})` },
    ...(tested ? [{ name: "p-value", of: (region) => region.p_value, bend: (at) => 1 - Math.sqrt(at) }] : []),
    ...numeric.map((s) => ({ name: data.statistics[s], of: (region) => region.statistics[s] })),
    { name: "rows", of: (region) => region.size }];
}

function colourScale(regions, { name, of, bend = (at) => at, note = "" }) {
  const values = regions.map(of).filter((value) => value !== null);
  const [low, high] = values.length > 0 ? extentOf(values) : [0, 0];
  const channels = (region) => {
    if (of(region) === null) return unrewarded;
    const at = bend(high > low ? (of(region) - low) / (high - low) : 1) * (ramp.length - 1);
    const k = Math.min(Math.floor(at), ramp.length - 2);
    return ramp[k].map((from, c) => from + (at - k) * (ramp[k + 1][c] - from));
  };
  const colours = (bend(0) > 0 ? [...ramp].reverse() : ramp).map(rgb);
  const bar = html("i", { style: `background: linear-gradient(90deg, ${colours})` });
  const legend = html("div", { class: "legend" }, `${name} ${number(low)}`, bar, number(high) + note);
  return { channels, legend, colour: (region) => rgb(channels(region)) };
}

// Gives a function from a pixel to the position of its nearest site, as CLEVER measures.
function cellFinder(data, plot, sites) {
  const { kind, x: xAxis, y: yAxis } = data.map.plane;
  const embed = ([u, v]) => {
    const [x, y] = [plot.xAt(u), plot.yAt(v)];
    if (kind !== "map") return [x / xAxis.unit, data.column_count > 1 ? y / yAxis.unit : 0, 0];
    const ring = Math.cos(radians(y));
    return [ring * Math.cos(radians(x)), ring * Math.sin(radians(x)), Math.sin(radians(y))];
  };
  const term = data.metric === "manhattan" ? Math.abs : (difference) => difference * difference;
  const points = sites.map(embed);
  return (pixel) => {
    const [x, y, z] = embed(pixel);
    let nearest = 0;
    let least = Infinity;
    for (let r = 0; r < points.length; ++r) {
      const distance = term(points[r][0] - x) + term(points[r][1] - y) + term(points[r][2] - z);
      if (distance < least) [nearest, least] = [r, distance];
    }
    return nearest;
  };
}

// Pixel by pixel, since borders on the globe are no straight lines on the map. Gives a function that
// paints each region.
function cellPainter(plot, regionAt) {
  const { width, height } = plot;
  const cells = Int32Array.from({ length: width * height },
    (_, at) => regionAt([(at % width) + 0.5, Math.floor(at / width) + 0.5]));
  const node = plot.add("image", { width, height });
  return (channelsOf) => {
    const image = new ImageData(width, height);
    cells.forEach((cell, at) => {
      const border = (at % width > 0 && cells[at - 1] !== cell) || (at >= width && cells[at - width] !== cell);
      image.data.set(border ? [90, 105, 120, 110] : [...channelsOf[cell], 48], 4 * at);
    });
    const canvas = html("canvas", { width, height });
    canvas.getContext("2d").putImageData(image, 0, 0);
    node.setAttribute("href", canvas.toDataURL());
  };
}

const statistic = (value) => (typeof value === "number" ? number(value) : value ?? "");
const pValue = (region) => (region.p_value === null ? [] : [number(region.p_value)]);

function describeRegion(data, region) {
  if (!region) return null;
  const lines = data.statistics.map((name, s) => `${name} ${statistic(region.statistics[s])}`);
  return [`region ${region.region}: ${counted(region.size, "row")}`,
    `reward ${number(region.reward)}`, ...pValue(region).map((p) => `p-value ${p}`), ...lines].join("\n");
}

function regionMapPanel(data, choices, groups) {
  if (data.map === null) {
    return panel("Regions", "The distances were given, so there are no coordinates to draw.", true);
  }
  const { plane, regions: owners } = data.map;
  const [plot, pixels] = planePlot("Regions", data, plane, true, [300, 560]);
  const sites = pixels.splice(owners.length + data.regions.length);
  const centroids = pixels.splice(owners.length);
  const byNumber = new Map(data.regions.map((region) => [region.region, region]));
  // The page can draw borders only under the metrics that cellFinder knows.
  let paintCells = () => {};
  if (["euclidean", "manhattan", "haversine"].includes(data.metric) && sites.length > 0) {
    const siteAt = cellFinder(data, plot, sites);
    const regionAt = (pixel) => data.map.sites[siteAt(pixel)];
    paintCells = cellPainter(plot, regionAt);
    plot.explain((pixel) => describeRegion(data, data.regions[regionAt(pixel)]));
  } else {
    const regionNear = (pixel) => byNumber.get(owners[nearestPixel(pixels, pixel)]);
    plot.explain((pixel) => describeRegion(data, regionNear(pixel)));
  }

  // One path a region, the best on top. Those that the table lacks are grey.
  const dots = new Map([undefined, ...[...data.regions].reverse()].map((region) => [region, ""]));
  owners.forEach((owner, i) => {
    const region = byNumber.get(owner);
    dots.set(region, `${dots.get(region)}M${pixels[i].map((v) => v.toFixed(1))}h0`);
  });
  const size = Math.min(7, Math.max(2, 220 / Math.sqrt(owners.length)));
  const paths = [...dots].map(([region, d]) =>
    [region, plot.add("path", { class: "objects", d, "stroke-width": size })]);
  groups.push(...paths);
  for (const region of data.regions.filter(choices[0].of).slice(0, 10)) {
    groups.push([region, plot.mark(centroids[region.region], "#fff", String(region.region))]);
  }

  const legend = html("div", {});
  const menu = html("select", {}, ...choices.map(({ name }) => html("option", {}, name)));
  menu.onchange = () => {
    const scale = colourScale(data.regions, choices[menu.selectedIndex]);
    paintCells(data.regions.map(scale.channels));
    for (const [region, path] of paths) path.setAttribute("stroke", region ? scale.colour(region) : rgb(unrewarded));
    legend.replaceChildren(scale.legend);
  };
  menu.onchange();
  const caption = "Rings mark the centroids of the best regions." +
    planeNote(data, plane) + shownOf(owners.length, data.points, "row");
  return panel("Regions", caption, true, html("label", {}, "Colour by ", menu), plot.node, legend);
}

function rankingPanel(data, choices, groups) {
  const scale = colourScale(data.regions, choices[0]);
  const tested = data.verdict !== "";
  const regions = [true, false].flatMap((first) => data.regions.filter((region) => region.stands_out === first));
  const titles = ["region", ...(tested ? ["p-value"] : []), "reward", "rows", ...data.statistics,
    "representative", ...data.columns];
  const rows = regions.map((region) => [
    swatch(scale.colour(region), String(region.region)), ...pValue(region), number(region.reward),
    whole(region.size), ...region.statistics.map(statistic), `row ${whole(region.row)}`,
    ...region.centroid.map(number)]);
  const caption = (tested ? "Those that stand out from chance come first" : "The best come first") +
    ", each with its statistics and the mean of its rows." +
    shownOf(rows.length, data.region_count, "region") +
    shownOf(data.statistics.length, data.statistic_count, "statistic") +
    shownOf(data.columns.length, data.column_count, "column");
  const focus = (row) => fadeOthers(groups, regions[row] ?? null);
  return panel("Ranking", caption, true, table(titles, rows, focus));
}

const endings = {
  converged: "The search converged: no neighbour that it tried was better.",
  "iteration limit": "The search was still improving at the limit on iterations.",
  interrupted: "The search was cut short.",
};

function fitnessPanel(data) {
  const [iterations, values] = [0, 1].map((k) => data.runs.flat().map((point) => point[k]));
  const plot = new Plot("Fitness by iteration", true, 200,
    linearAxis("iteration", 0, Math.max(1, ...iterations), (i) => (i % 1 ? "" : whole(i))),
    linearAxis("fitness", ...padded(extentOf(values))));
  const lines = data.runs.map((run) => run.map(([i, fitness]) => [plot.x(i), plot.y(fitness)]));
  for (const r of indices(lines).reverse()) {
    plot.add("path", { class: r === 0 ? "curve" : "curve other", d: pathThrough(lines[r]) });
  }
  plot.explain(([x]) => {
    const [i, fitness] = data.runs[0].findLast(([i]) => i <= plot.xAt(x));
    return `iteration ${whole(i)}: ${number(fitness)}`;
  });
  const caption = endings[data.ending] +
    (data.runs.length > 1 ? " The best run is blue." : "") +
    shownOf(data.runs.length, data.run_count, "run");
  return panel("Fitness by iteration", caption, true, plot.node);
}

function regionsReport(data) {
  const groups = [];
  const choices = colourings(data);
  const climbs = data.fitness_name !== "hotspot";
  const figures = [
    [data.points, "row"], [data.region_count, "region"],
    [number(data.fitness), `${data.fitness_name} fitness`], ...(climbs ? [[data.iterations, "iteration"]] : [])];
  const panels = [regionMapPanel, rankingPanel, ...(climbs ? [fitnessPanel] : [])];
  return [figures, panels.map((make) => make(data, choices, groups))];
}
