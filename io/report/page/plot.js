// Axes, and a plot that draws in their units.

// An axis has a title, and maps values to shares of its length and back. A tick is [value, text].
function linearAxis(title, low, high, label = null, factors = [1, 2, 5, 10]) {
  const width = high - low;
  const ticks = (most) => {
    const power = 10 ** Math.floor(Math.log10(width / most));
    const step = power * factors.find((factor) => factor * power >= width / most);
    const size = Math.max(Math.abs(low), Math.abs(high));
    const digits = Math.min(21, Math.max(1, Math.ceil(Math.log10(size / step)) + 1));
    const plain = size < 1e15 && step > 1e-6;
    const notation = !plain ? "scientific" : step >= 1e4 && digits < 5 ? "compact" : "standard";
    const format = new Intl.NumberFormat("en-US", { notation, maximumSignificantDigits: digits });
    const values = Array.from({ length: most + 1 }, (_, i) => (Math.ceil(low / step) + i) * step);
    return values.filter((v) => v <= high).map((v) => [v, (label ?? format.format)(v)]);
  };
  return { title, ticks, share: (v) => (v - low) / width, value: (share) => low + share * width };
}

function logAxis(title, low, high) {
  const inner = linearAxis(title, Math.log10(low), Math.log10(high));
  const ticks = (most) =>
    inner.ticks(most + 2).filter(([power]) => Number.isInteger(power))
      .map(([power]) => [10 ** power, Math.abs(power) > 5 ? `1e${power}` : number(10 ** power)]);
  const share = (v) => Math.max(0, inner.share(Math.log10(v)));
  return { title: `${title} (log scale)`, ticks, share, value: (s) => 10 ** inner.value(s) };
}

// Of seconds since 1970, in UTC: 2024-03-09 14:30:00.
const dateText = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 19).replace("T", " ");

// Ticks fall on whole years, days or minutes, whichever the range holds enough of.
function dateAxis(low, high) {
  const day = 86400;
  const [unit, from, to] = [[365.2425 * day, 0, 4], [day, 0, 10], [3600, 5, 16], [60, 11, 16]]
    .find(([length]) => high - low >= 4 * length) ?? [1, 11, 19];
  // A year's tick may fall a day before its first of January.
  const text = (count) => dateText(count * unit + (unit > day ? 2 * day : 0)).slice(from, to);
  const counts = linearAxis("", low / unit, high / unit, text);
  const ticks = (most) => counts.ticks(Math.ceil(most / 2))
    .filter(([count]) => Number.isInteger(count)).map(([count, label]) => [count * unit, label]);
  return { ...linearAxis("time (UTC)", low, high), ticks };
}

// A range with a margin, and never empty.
function padded([low, high], share = 0.04) {
  const margin = Math.max((high - low) * share, Math.abs(high) * 1e-12);
  return high > low ? [low - margin, high + margin] : [low - 1 - margin, high + 1 + margin];
}

const margins = { left: 66, right: 12, top: 8, bottom: 40 };
// The room for data in a plot as wide as the page, or half as wide.
const innerWidthOf = (wide) => (wide ? 1158 : 555) - margins.left - margins.right;

class Plot {
  constructor(name, wide, height, xAxis, yAxis) {
    const width = innerWidthOf(wide);
    Object.assign(this, { width, height, xAxis, yAxis });
    const { left, right, top, bottom } = margins;
    const viewBox = `${-left} ${-top} ${left + width + right} ${top + height + bottom}`;
    this.node = svg("svg", { viewBox, role: "img", "aria-label": name });
    for (const [value, text] of xAxis.ticks(Math.round(width / 65))) {
      const x = this.x(value);
      this.add("path", { class: "grid", d: `M${x} 0V${height}` });
      this.add("text", { x, y: height + 16, "text-anchor": "middle" }, text);
    }
    for (const [value, text] of yAxis.ticks(Math.max(5, Math.round(height / 55)))) {
      const y = this.y(value);
      this.add("path", { class: "grid", d: `M0 ${y}H${width}` });
      const squeeze = text.length > 7 ? { textLength: 46, lengthAdjust: "spacingAndGlyphs" } : {};
      this.add("text", { x: -6, y: y + 4, "text-anchor": "end", ...squeeze }, text);
    }
    this.add("rect", { class: "frame", width, height });
    this.add("text", { x: width / 2, y: height + 34, "text-anchor": "middle" }, xAxis.title);
    const transform = `translate(${11 - left} ${height / 2}) rotate(-90)`;
    this.add("text", { transform, "text-anchor": "middle" }, yAxis.title);
  }

  x(value) { return this.xAxis.share(value) * this.width; }
  y(value) { return (1 - this.yAxis.share(value)) * this.height; }
  xAt(pixel) { return this.xAxis.value(pixel / this.width); }
  yAt(pixel) { return this.yAxis.value(1 - pixel / this.height); }
  pixels(xs, ys) { return xs.map((x, i) => [this.x(x), this.y(ys[i])]); }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  // A marked point with a name beside it, unless that would cover an earlier name.
  mark([x, y], fill, name) {
    const group = this.add("g", {}, svg("circle", { class: "centre", cx: x, cy: y, r: 4.5, fill }));
    this.named ??= [];
    const covers = ([u, v]) => Math.abs(u - x) < 18 && Math.abs(v - y) < 12;
    if (name !== null && !this.named.some(covers)) {
      this.named.push([x, y]);
      group.append(svg("text", { class: "name", x: x + 6, y: y - 5 }, name));
    }
    return group;
  }

  pixelOf(event) {
    const toPlot = this.node.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPlot);
    return [Math.min(Math.max(x, 0), this.width), Math.min(Math.max(y, 0), this.height)];
  }

  // `describe` gets the pixel under the pointer, and gives the text of a tip, or null.
  explain(describe) {
    this.node.onpointermove = (event) => showTip(event, describe(this.pixelOf(event)));
    this.node.onpointerleave = (event) => showTip(event, null);
  }
}

const pathThrough = (pixels) => `M${pixels.join("L")}`;

// The position of the nearest of some pixels, or -1 if none is within reach.
function nearestPixel(pixels, [x, y], reach = 16) {
  let nearest = -1;
  pixels.forEach(([u, v], i) => {
    const distance = Math.hypot(u - x, v - y);
    if (distance < reach) [nearest, reach] = [i, distance];
  });
  return nearest;
}

// Fades the nodes of every key but one, or of none if it is null. `groups` holds [key, node].
function fadeOthers(groups, key) {
  for (const [own, node] of groups) node.classList.toggle("faded", key !== null && own !== key);
}
