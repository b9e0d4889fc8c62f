// The panels for what has changed in a stream, and for what is strange in it.

const timeTitle = (data) => (data.absorption.timed ? "time" : "row");
const timeAxis = (data, span) =>
  data.dates ? dateAxis(...span) : linearAxis(timeTitle(data), ...span);
const timeText = (data, time) => (data.dates ? dateText(time) : time.toLocaleString("en-US"));
const clusterSwatch = (c) => swatch(clusterColour(c), String(c));

function eventText({ event, other }) {
  return { birth: "is born", death: "dies", split: `splits from ${other}`, merge: `merges into ${other}` }[event];
}

function trackPanel(data, groups) {
  const { time, cluster, weight, stride, events } = data.tracks;
  const span = padded(extentOf([...time, ...events.map((event) => event.time)]), 0.01);
  const plot = new Plot("Clusters over time", true, 260, timeAxis(data, span),
    linearAxis(data.weighted ? "weight in a period" : "rows in a period", 0,
      1.08 * Math.max(...weight)));
  for (const event of events) {
    plot.add("path", { class: "event", d: `M${plot.x(event.time)} 0V${plot.height}` });
  }
  const pixels = plot.pixels(time, weight);
  for (const c of new Set(cluster)) {
    const line = pixels.filter((_, i) => cluster[i] === c);
    const path = plot.add("path", { class: "track", stroke: clusterColour(c), d: pathThrough(line) });
    groups.push([c, path], [c, plot.mark(line[0], clusterColour(c), String(c))]);
  }
  plot.explain((pixel) => {
    const i = nearestPixel(pixels, pixel);
    if (i >= 0) return `cluster ${cluster[i]}: ${number(weight[i])} at ${timeText(data, time[i])}`;
    return events.filter((event) => Math.abs(plot.x(event.time) - pixel[0]) < 4).slice(0, 8)
      .map((event) => `cluster ${event.cluster} ${eventText(event)}`).join("\n");
  });
  const caption = "Each line is a cluster, from its first period on. Dashed lines are events." +
    (stride > 1 ? ` One period in ${whole(stride)} is shown, and tracks.csv has all.` : "");
  return panel("Clusters over time", caption, true, plot.node);
}

function eventPanel(data, groups) {
  const events = [...data.tracks.events].reverse();
  if (events.length === 0) return panel("Events", "No cluster was born, died, split or merged.", true);
  const rows = events.map((event) =>
    [timeText(data, event.time), clusterSwatch(event.cluster), eventText(event)]);
  const caption = "The latest first." + shownOf(rows.length, data.tracks.event_count, "event");
  const focus = (row) => fadeOthers(groups, events[row]?.cluster ?? null);
  return panel("Events", caption, true, table([timeTitle(data), "cluster", ""], rows, focus));
}

function strangePanel(data) {
  const brief = (value) => number(Number(value.toPrecision(4)));
  const causes = (columns) => columns.map(({ name, value, usual }) =>
    `${name} ${brief(value)} (nearby ${brief(usual)})`).join(",  ") || "no single column";
  const rows = data.strangest.map((strange) => [timeText(data, strange.time), whole(strange.rows),
    brief(strange.score), clusterSwatch(strange.cluster),
    html("span", { class: "columns" }, causes(strange.columns))]);
  const numbered = !data.absorption.timed && data.skipped_rows > 0;
  const caption = "The micro-clusters with the highest anomaly scores, where an ordinary row has " +
    `about 1. Each is named by its last ${timeTitle(data)}` +
    (numbered ? ", not counting skipped rows" : "") +
    ", with the columns that set it apart from the rows nearest to it.";
  const titles = [timeTitle(data), "rows", "score", "nearest cluster", ""];
  return panel("Strangest rows", caption, true, table(titles, rows, () => {}));
}
