// The tree of a stream's clusters: a line for each part, which branches off at its split.

function treePanel(data, groups) {
  const { divided, evidence, clusters, alternative } = data.tree;
  const parts = divided.length + 1;
  const order = [0];
  const clusterOf = [...clusters];
  divided.forEach((parent, split) => {
    order.splice(order.indexOf(parent) + 1, 0, split + 1);
    clusterOf[split + 1] ??= clusterOf[parent];
  });
  const wholeOnly = (count) => (Number.isInteger(count) ? String(count) : "");
  const plot = new Plot("Tree", true, Math.max(90, 14 * parts),
    linearAxis("number of clusters", 0.5, parts + 0.5 + parts / 30, wholeOnly),
    { ...linearAxis("", parts - 0.3, -0.7), ticks: () => [] });
  const box = (count, kind) => count <= parts && plot.add("rect", { class: kind,
    x: plot.x(count - 0.4), width: plot.x(count + 0.4) - plot.x(count - 0.4), height: plot.height });
  box(data.cluster_count, "chosen");
  if (alternative !== null) box(alternative, "chosen second");

  const rowOf = (part) => plot.y(order.indexOf(part));
  const end = plot.x(parts + 0.5);
  for (const part of order) {
    const cluster = clusterOf[part];
    const [x, y] = [plot.x(part + 0.5), rowOf(part)];
    const node = plot.add("g", { class: "branch", stroke: clusterColour(cluster) },
      svg("path", { d: `M${x} ${y}H${end}` }),
      svg("text", { x: end + 4, y: y + 4 }, String(cluster)));
    if (part > 0) {
      const kind = evidence[part - 1] < 1 ? "faint" : "";
      node.append(svg("path", { class: kind, d: `M${x} ${rowOf(divided[part - 1])}V${y}` }));
    }
    groups.push([cluster, node]);
  }
  plot.explain(([x]) => {
    const count = Math.min(parts, Math.max(1, Math.round(plot.xAt(x))));
    if (count === 1) return "--clusters 1";
    return `--clusters ${count}
its last fork has ${evidence[count - 2].toFixed(1)} times the evidence that chance can give`;
  });
  const caption = "The order in which the rows come apart, with the result in the shaded box" +
    (alternative === null ? "." : " and a second good count in the plain one.") +
    " A solid fork is a valley of density deeper than chance would make, and a dashed one is not." +
    shownOf(Math.min(parts, data.cluster_count), data.cluster_count, "cluster");
  return panel("Tree", caption, true, plot.node);
}
