"use strict";
// Zoom along the time axis of each chart, and a tooltip that shows at once. Users' text is only ever set as text.
const STEPS = [5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];
const tip = document.body.appendChild(document.createElement("div"));
tip.className = "tip";
tip.hidden = true;

function clock(seconds, step) {
  const time = new Date(seconds * 1000).toISOString();
  return time.slice(11, step < 60 ? 19 : 16);
}

function enliven(chart) {
  const plot = chart.querySelector(".plot");
  const { x: left, y: top, width, height } = plot.viewBox.baseVal;
  const [from, to] = [Number(plot.dataset.from), Number(plot.dataset.to)];
  const axis = chart.querySelector(".axis");
  const drawn = [...axis.children];
  const labels = [...chart.querySelectorAll("[data-at]")];
  let [start, span] = [left, width];
  const onScreen = (x) => left + ((x - start) * width) / span;

  function mark(name, attributes) {
    const element = axis.appendChild(document.createElementNS(chart.namespaceURI, name));
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  function show(newStart, newSpan) {
    span = Math.min(width, newSpan);
    start = Math.min(Math.max(newStart, left), left + width - span);
    plot.setAttribute("viewBox", `${start} ${top} ${span} ${height}`);
    for (const label of labels) {
      const x = onScreen(Number(label.dataset.at));
      label.setAttribute("transform", `translate(${x - label.dataset.at} 0)`);
      label.style.display = x < left || x > left + width ? "none" : "";
    }
    axis.replaceChildren(...(span < width ? [] : drawn));
    if (span === width) return;
    const [first, last] = [start, start + span].map((x) => from + ((x - left) * (to - from)) / width);
    const step = STEPS.find((it) => (last - first) / it <= 11) ?? 86400 * Math.ceil((last - first) / 950400);
    for (let time = Math.ceil(first / step) * step; time <= last; time += step) {
      const x = left + ((time - first) * width) / (last - first);
      mark("path", { class: "grid", d: `M${x} 0V${height - 12}` });
      mark("text", { class: "middle", x, y: height + 2 }).textContent = clock(time, step);
    }
  }

  function zoom(factor, share) {
    const newSpan = Math.max(span / factor, (width * 30) / (to - from));
    show(start + (span - newSpan) * share, newSpan);
  }

  const shareAt = (event) => (new DOMPoint(event.clientX, 0).matrixTransform(chart.getScreenCTM().inverse()).x - left) / width;
  const controls = document.createElement("span");
  controls.className = "controls faint";
  for (const [words, act] of [["Zoom in", () => zoom(2, 0.5)], ["Zoom out", () => zoom(0.5, 0.5)], ["All", () => show(left, width)]]) {
    const button = controls.appendChild(document.createElement("button"));
    button.textContent = words;
    button.addEventListener("click", act);
  }
  controls.append("Ctrl and the wheel zoom too, and dragging moves.");
  chart.before(controls);
  chart.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.25 : 0.8, shareAt(event));
  }, { passive: false });
  chart.addEventListener("dblclick", (event) => zoom(2, shareAt(event)));

  for (const title of plot.querySelectorAll("title")) {
    title.parentNode.setAttribute("aria-label", title.textContent);
    title.remove();
  }
  let held = null;
  chart.addEventListener("pointerleave", () => (tip.hidden = true));
  chart.addEventListener("pointermove", (event) => {
    const share = shareAt(event);
    if (event.buttons === 1 && held !== null) show(start + (held - share) * span, span);
    held = event.buttons === 1 ? share : null;
    const words = event.target === chart ? null : event.target.getAttribute("aria-label");
    tip.hidden = words === null;
    tip.textContent = `${clock(Math.floor(from + ((start + share * span - left) * (to - from)) / width), 1)}  ${words}`;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
}

document.querySelectorAll(".chart").forEach(enliven);
