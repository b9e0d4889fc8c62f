// Puts the page together.

// A figure is a count and its noun, or two texts.
function figure([value, noun]) {
  const isCount = typeof value === "number";
  const plural = isCount && value !== 1 ? "s" : "";
  return html("span", {}, html("b", {}, isCount ? whole(value) : value), noun + plural);
}

function showReport(data) {
  const isStream = data.method === "stream";
  const [figures, panels] = (isStream ? streamReport : regionsReport)(data);
  if (data.skipped_rows > 0) figures.push([data.skipped_rows, "skipped row"]);
  if (data.ari !== null) figures.push([data.ari.toFixed(3), "ARI"]);
  const more = data.input_count - data.inputs.length;
  const source = data.inputs.join(", ") + (more > 0 ? ` and ${whole(more)} more` : "");
  document.title = (isStream ? "Clusters" : "Regions") + (source ? ` of ${source}` : "");
  document.body.append(
    html("h1", {}, document.title),
    html("div", { class: "figures" }, ...figures.map(figure)),
    ...data.warnings.map((warning) => html("p", { class: "warning" }, warning)),
    ...(data.advice ? [html("p", { class: "advice" }, data.advice)] : []),
    ...(data.aim ? [html("p", { class: "advice" }, `${data.aim} `, html("b", {}, data.verdict))] : []),
    html("main", {}, ...panels),
    html("footer", {}, `Shoal ${data.version}. The whole result is in the files beside this one.`),
    tip);
}

showReport(JSON.parse(document.getElementById("data").textContent));
