// The panels of a stream's result.

const palette = ["#2f6fbd", "#f08a24", "#2e9e5b", "#d6404e", "#8a5cc2", "#19aebd", "#e377b6",
  "#b3a712", "#8c5a3c", "#1f3f77"];
// Past the palette, the golden angle keeps successive hues apart.
const clusterColour = (c) => palette[c] ?? `hsl(${(c * 137.508) % 360} 60% ${36 + (c % 3) * 11}%)`;
const mostNamedCentres = 40;

// Draws micro-clusters with outliers lowest and centres on top, and returns [cluster, node] pairs.
function drawMicroClusters(plot, pixels, micro, radiusOf) {
  const outliers = plot.add("g", {});
  const groups = new Map();
  for (const i of indices(pixels).sort((a, b) => micro.weight[b] - micro.weight[a])) {
    const [x, y] = pixels[i];
    const c = micro.cluster[i];
    if (micro.outlier[i]) {
      outliers.append(svg("path", { class: "outlier", d: `M${x - 2} ${y - 2}l4 4m0 -4l-4 4` }));
      continue;
    }
    if (!groups.has(c)) groups.set(c, plot.add("g", { fill: clusterColour(c) }));
    groups.get(c).append(svg("circle", { class: "dot", cx: x, cy: y, r: radiusOf(i) }));
  }
  const centres = [...micro.centres].sort((a, b) => micro.cluster[a] - micro.cluster[b]);
  const marks = centres.map((i) => {
    const c = micro.cluster[i];
    return [c, plot.mark(pixels[i], clusterColour(c), c < mostNamedCentres ? String(c) : null)];
  });
  return [[-1, outliers], ...groups, ...marks];
}

const weightText = (weight) =>
  Number.isInteger(weight) ? counted(weight, "row") : `weight ${number(weight)}`;

function describeMicroCluster(micro, i) {
  if (i < 0) return null;
  return `micro-cluster ${micro.id[i]}: ${weightText(micro.weight[i])}
${micro.outlier[i] ? "an outlier, nearest to " : ""}cluster ${micro.cluster[i]}
density ${number(micro.density[i])}, distance ${number(micro.distance[i])}`;
}

function microClusterPanel(data, groups) {
  const micro = data.micro_clusters;
  const wide = micro.plane.kind === "map";
  const heights = wide ? [300, 560] : [440, 440];
  const [plot, pixels] = planePlot("Micro-clusters", data, micro.plane, wide, heights);
  const typical = Math.min(4, Math.max(1.2, (wide ? 120 : 100) / Math.sqrt(pixels.length)));
  const weight = median(micro.weight);
  const radiusOf = (i) => typical * Math.min(5, Math.max(0.5, Math.cbrt(micro.weight[i] / weight)));
  groups.push(...drawMicroClusters(plot, pixels, micro, radiusOf));
  plot.explain((pixel) => describeMicroCluster(micro, nearestPixel(pixels, pixel)));
  const caption = "Coloured by cluster, and larger with more rows. Grey crosses are outliers." +
    planeNote(data, micro.plane) +
    shownOf(pixels.length, data.micro_cluster_count, "micro-cluster");
  return panel("Micro-clusters", caption, wide, plot.node);
}

// Logarithmic where a linear axis would press most points against zero.
function graphAxis(title, values) {
  const positive = values.filter((value) => value > 0);
  if (positive.length === 0) return linearAxis(title, 0, 1);
  const [low, high] = extentOf(positive);
  if (high < 50 * median(positive)) return linearAxis(title, 0, 1.07 * high);
  return logAxis(title, Math.max(low / 1.3, high * 1e-9), high * 1.6);
}

// The densest micro-cluster is a centre under any thresholds.
function countCentres(micro, density, distance) {
  const densest = micro.density.indexOf(Math.max(...micro.density));
  const passes = (i) =>
    micro.density[i] >= density && micro.distance[i] >= distance && micro.distance[i] > 0;
  return indices(micro.id).filter((i) => i === densest || passes(i)).length;
}

function decisionPanel(data, groups) {
  const micro = data.micro_clusters;
  const height = micro.plane.kind === "map" ? 280 : 390;
  const plot = new Plot("Decision graph", false, height, graphAxis("density", micro.density),
    graphAxis("distance to a denser one", micro.distance));
  plot.node.classList.add("crosshair");
  const box = plot.add("rect", { class: "chosen" });
  const pixels = plot.pixels(micro.density, micro.distance);
  groups.push(...drawMicroClusters(plot, pixels, micro, () => 2.6));

  const command = html("code", {}, "shoal macro DIR -o DIR2 …");
  const outcome = html("p", {}, "Point at the graph for thresholds; click to hold them.");
  const choose = (density, distance) => {
    const clamp = (value, most) => Math.min(Math.max(value, 0), most);
    const x = clamp(plot.x(density), plot.width);
    filled(box, { x, width: plot.width - x, height: clamp(plot.y(distance), height) }, []);
    const options = `--min-density ${density} --min-distance ${distance}`;
    command.textContent = `shoal macro DIR -o DIR2 ${options}${data.graph_options}`;
    const bound = pixels.length < data.micro_cluster_count ? "at least " : "";
    const clusters = bound + counted(countCentres(micro, density, distance), "cluster");
    outcome.textContent = `This gives ${clusters}. Click the graph to hold or release it.`;
    return `${options}\n${clusters}`;
  };
  if (data.min_distance !== null) choose(data.min_density ?? 0, data.min_distance);

  let held = false;
  const rounded = (value) => Number(value.toPrecision(3));
  const chooseAt = ([x, y]) => choose(rounded(plot.xAt(x)), rounded(plot.yAt(y)));
  plot.explain((pixel) =>
    held ? describeMicroCluster(micro, nearestPixel(pixels, pixel)) : chooseAt(pixel));
  plot.node.onclick = (event) => {
    held = !held;
    chooseAt(plot.pixelOf(event));
  };
  const caption = "Ringed points are the centres: the densest micro-cluster of each cluster.";
  return panel("Decision graph", caption, false, plot.node,
    html("div", { class: "command" }, command, outcome));
}

const spanText = (data, span) => span.map(data.dates ? dateText : number).join(" to ");

function absorptionPanel(data) {
  const { origin, time, tested, absorbed } = data.absorption;
  const rise = (counts, i) => counts[i] - (counts[i - 1] ?? 0);
  const steps = indices(time).filter((i) => rise(tested, i) > 0).map((i) => (
    { from: time[i - 1] ?? origin, to: time[i], rate: rise(absorbed, i) / rise(tested, i) }));
  const wide = data.micro_clusters.plane.kind !== "map";
  if (steps.length === 0) {
    return panel("Absorption", "The k-means start took every row, so none was tested.", wide);
  }
  const height = wide ? 150 : 310;
  const span = padded([origin, time.at(-1)], 0);
  const plot = new Plot("Absorption", wide, height, timeAxis(data, span),
    linearAxis("absorbed", 0, 1.04, (share) => `${Math.round(100 * share)}%`));
  const line = steps.flatMap(({ from, to, rate }) => plot.pixels([from, to], [rate, rate]));
  const floor = [[line.at(-1)[0], height], [line[0][0], height]];
  plot.add("path", { class: "area", d: pathThrough([...line, ...floor]) });
  plot.add("path", { class: "curve", d: pathThrough(line) });
  if (data.window) {
    const [x, end] = data.window.map((t) => plot.x(Math.min(Math.max(t, span[0]), span[1])));
    plot.add("rect", { class: "chosen", x, width: Math.max(1, end - x), height });
  }
  plot.explain(([x]) => {
    const step = steps.find(({ from, to }) => from <= plot.xAt(x) && plot.xAt(x) <= to);
    return step && `${spanText(data, [step.from, step.to])}: ${percent(step.rate)}`;
  });
  const caption = "The share of rows that fell in a micro-cluster, " +
    `${percent(absorbed.at(-1) / tested.at(-1))} of the whole stream. A dip is new structure.` +
    (data.window ? " The box is the window." : "") + (data.change ? ` Note: ${data.change}.` : "");
  return panel("Absorption", caption, wide, plot.node);
}

function clusterPanel(data, groups) {
  const labelled = data.clusters.some((c) => "label" in c);
  const labelCells = (c) => ("label" in c ? [c.label, percent(c.purity)] : ["", ""]);
  const titles = ["cluster", data.weighted ? "weight" : "rows", "share", "in outliers", "micro-clusters",
    ...(labelled ? ["label", "purity"] : []), ...data.columns];
  const rows = data.clusters.map((c) => [
    swatch(clusterColour(c.cluster), String(c.cluster)), number(c.weight),
    percent(c.weight / data.weight), number(c.outlier_weight), whole(c.micro_clusters),
    ...(labelled ? labelCells(c) : []), ...c.mean.map(number)]);
  const caption = "The largest first, with the mean of each column." +
    shownOf(rows.length, data.cluster_count, "cluster") +
    shownOf(data.columns.length, data.column_count, "column");
  const focus = (row) => fadeOthers(groups, data.clusters[row]?.cluster ?? null);
  return panel("Clusters", caption, true, table(titles, rows, focus));
}

function describeColumns(columns) {
  if (columns.length === 0) return "no single column";
  const brief = (value) => number(Number(value.toPrecision(4)));
  return columns.map(({ name, mean, others }) =>
    `${name} ${brief(mean)} (others ${brief(others)})`).join(",  ");
}

function distinctionPanel(data, groups) {
  const described = data.clusters.filter((c) => "columns" in c);
  const rows = described.map((c) => [swatch(clusterColour(c.cluster), String(c.cluster)),
    html("span", { class: "columns" }, describeColumns(c.columns))]);
  const caption = "The columns in which a cluster's mean lies furthest from that of all other " +
    "rows, for their spread, without outliers." + shownOf(rows.length, data.cluster_count, "cluster");
  const focus = (row) => fadeOthers(groups, described[row]?.cluster ?? null);
  return panel("What sets each cluster apart", caption, true, table(["cluster", ""], rows, focus));
}

function streamReport(data) {
  const groups = [];
  const figures = [
    [data.points, "row"], [data.cluster_count, "cluster"],
    [data.micro_cluster_count, "micro-cluster"],
    [percent(data.outlier_points / data.points), "in outliers"]];
  if (data.expired_points > 0) figures.push([whole(data.expired_points), "expired"]);
  if (data.window) figures.push([spanText(data, data.window), "window"]);
  const panels = [microClusterPanel, decisionPanel, absorptionPanel,
    ...(data.tracks ? [trackPanel, eventPanel] : []),
    ...(data.tree ? [treePanel] : []), ...(data.cluster_count > 1 ? [distinctionPanel] : []),
    clusterPanel, ...(data.strangest.length > 0 ? [strangePanel] : [])];
  return [figures, panels.map((make) => make(data, groups))];
}
