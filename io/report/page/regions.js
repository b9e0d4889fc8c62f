// The panels of CLEVER's result.

const unrewarded = [150, 163, 177];
const ramp = [[232, 185, 35], [238, 130, 50], [205, 50, 60], [110, 15, 80]];
const rgb = (channels) => `rgb(${channels.map(Math.round).join(" ")})`;

// Rewards grow as a power of the size, so a few regions dwarf the rest: hence the square root.
function rewardScale(regions) {
  const [low, high] = extentOf(regions.map((region) => region.reward));
  const channels = (reward) => {
    if (reward === 0) return unrewarded;
    const at = (high > low ? Math.sqrt((reward - low) / (high - low)) : 0) * (ramp.length - 1);
    const k = Math.min(Math.floor(at), ramp.length - 2);
    return ramp[k].map((from, c) => from + (at - k) * (ramp[k + 1][c] - from));
  };
  const bar = html("i", { style: `background: linear-gradient(90deg, ${ramp.map(rgb)})` });
  const legend = html("div", { class: "legend" }, `reward ${number(low)}`, bar,
    `${number(high)} (square-root scale; grey is 0)`);
  return { channels, legend, colour: (region) => rgb(channels(region.reward)) };
}

// Gives a function from a pixel to the position of its nearest representative, as CLEVER measures.
function cellFinder(data, plot, representatives) {
  const { kind, x: xAxis, y: yAxis } = data.map.plane;
  const embed = ([u, v]) => {
    const [x, y] = [plot.xAt(u), plot.yAt(v)];
    if (kind !== "map") return [x / xAxis.unit, data.column_count > 1 ? y / yAxis.unit : 0, 0];
    const ring = Math.cos(radians(y));
    return [ring * Math.cos(radians(x)), ring * Math.sin(radians(x)), Math.sin(radians(y))];
  };
  const term = data.metric === "manhattan" ? Math.abs : (difference) => difference * difference;
  const points = representatives.map(embed);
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

// Pixel by pixel, since borders on the globe are no straight lines on the map.
function drawCells(plot, cellAt, channelsOf) {
  const { width, height } = plot;
  const image = new ImageData(width, height);
  const cells = new Int32Array(width * height);
  for (let at = 0; at < cells.length; ++at) {
    const [x, y] = [at % width, Math.floor(at / width)];
    const cell = (cells[at] = cellAt([x + 0.5, y + 0.5]));
    const border = (x > 0 && cells[at - 1] !== cell) || (y > 0 && cells[at - width] !== cell);
    image.data.set(border ? [90, 105, 120, 110] : [...channelsOf[cell], 48], 4 * at);
  }
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  plot.add("image", { width, height, href: canvas.toDataURL() });
}

const statistic = (value) => (typeof value === "string" ? value : number(value));

function describeRegion(data, region) {
  if (!region) return null;
  const lines = data.statistics.map((name, s) => `${name} ${statistic(region.statistics[s])}`);
  return [`region ${region.region}: ${counted(region.size, "row")}`,
    `reward ${number(region.reward)}`, ...lines].join("\n");
}

function regionMapPanel(data, scale, groups) {
  if (data.map === null) {
    return panel("Regions", "The distances were given, so there are no coordinates to draw.", true);
  }
  const { plane, regions: owners } = data.map;
  const [plot, pixels] = planePlot("Regions", data, plane, true, [300, 560]);
  const representatives = pixels.splice(owners.length);
  const byNumber = new Map(data.regions.map((region) => [region.region, region]));
  // The page can draw borders only under the metrics that cellFinder knows.
  const knowsMetric = ["euclidean", "manhattan", "haversine"].includes(data.metric);
  if (knowsMetric && data.column_count <= 2 && data.regions.length === data.region_count) {
    const cellAt = cellFinder(data, plot, representatives);
    drawCells(plot, cellAt, data.regions.map((region) => scale.channels(region.reward)));
    plot.explain((pixel) => describeRegion(data, data.regions[cellAt(pixel)]));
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
  for (const [region, d] of dots) {
    const stroke = region ? scale.colour(region) : rgb(unrewarded);
    groups.push([region, plot.add("path", { class: "objects", d, stroke, "stroke-width": size })]);
  }
  data.regions.slice(0, 10).forEach((region, rank) => {
    if (region.reward === 0) return;
    groups.push([region, plot.mark(representatives[rank], "#fff", String(region.region))]);
  });
  const caption = "Coloured by reward. Rings mark the representatives of the best regions." +
    planeNote(data, plane) + shownOf(owners.length, data.points, "row");
  return panel("Regions", caption, true, plot.node, scale.legend);
}

function rankingPanel(data, scale, groups) {
  const titles = ["region", "reward", "rows", ...data.statistics, "representative",
    ...data.columns];
  const rows = data.regions.map((region) => [
    swatch(scale.colour(region), String(region.region)), number(region.reward), whole(region.size),
    ...region.statistics.map(statistic), `row ${whole(region.row)}`,
    ...region.coordinates.map(number)]);
  const caption = "The best first, each with its statistics and its representative." +
    shownOf(rows.length, data.region_count, "region") +
    shownOf(data.statistics.length, data.statistic_count, "statistic") +
    shownOf(data.columns.length, data.column_count, "column");
  const focus = (row) => fadeOthers(groups, data.regions[row] ?? null);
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
  const scale = rewardScale(data.regions);
  const figures = [
    [data.points, "row"], [data.region_count, "region"],
    [number(data.fitness), `${data.fitness_name} fitness`], [data.iterations, "iteration"]];
  const panels = [regionMapPanel, rankingPanel, fitnessPanel];
  return [figures, panels.map((make) => make(data, scale, groups))];
}
