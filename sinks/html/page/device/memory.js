// The allocator's totals over time.

const memoryColumns = 500;

// For each equal stretch of time, the largest values that held in it. `samples` is [[time, allocated, reserved]].
function memoryPeaks(samples, from, length) {
  let next = 0;
  let held = samples[0];
  return Array.from({ length: memoryColumns }, (_, i) => {
    const during = [held];
    const isLast = i === memoryColumns - 1;
    while (next < samples.length && (isLast || samples[next][0] < from + (i + 1) * length)) during.push(held = samples[next++]);
    return { allocated: largest(during.map((sample) => sample[1])), reserved: largest(during.map((sample) => sample[2])) };
  });
}

function memorySection(samples, strip) {
  if (samples.length === 0) return null;
  const [from, to] = [samples[0][0], samples.at(-1)[0]];
  const length = (to - from) / memoryColumns;
  const columns = memoryPeaks(samples, from, length);
  const [peakTime, peak] = samples.reduce((a, b) => (b[1] > a[1] ? b : a));
  const reserved = largest(columns.map((column) => column.reserved));
  const high = 1.15 * Math.max(peak, reserved) || 1;
  const unit = 1024 ** Math.floor(Math.log(high) / Math.log(1024));
  const levels = roundTicks(0, high / unit, 4).map((level) => [1 - (level * unit) / high, level ? bytesText(level * unit) : "0"]);
  const outline = (key) => columns.map((column, i) => `V${1 - column[key] / high}H${i + 1}`).join("");
  const linesAt = (i) => [`at most, from ${instantText(from + i * length, length / 10)}`,
    [swatch("var(--memory)"), `allocated ${bytesText(columns[i].allocated)}`],
    [swatch("var(--text)"), `reserved ${bytesText(columns[i].reserved)}`]];
  const reveal = (i) => strip?.reveal({ start: from + i * length, end: from + (i + 1) * length, margin: 5,
    facts: [["Memory", linesAt(i).map((line) => el("div", {}, line))]] });
  const peakAt = columns.findIndex(({ allocated }) => allocated === peak);
  const reading = { label: "Memory over time", count: memoryColumns, linesAt, start: peakAt, onChoose: reveal };
  return section("memory", "Memory over time",
    `The peak is ${bytesText(peak)} allocated, at ${instantText(peakTime, length / 10)}. With several devices, this is the fullest.`,
    framed(levels,
      [plot(memoryColumns, 1, reading, gridLines(levels, memoryColumns),
        svg("path", { d: `M0 1${outline("allocated")}V1z`, style: { fill: "var(--memory)" } }),
        svg("path", { class: "line", d: `M0 ${1 - columns[0].reserved / high}${outline("reserved")}`, style: { stroke: "var(--text)" } }),
        svg("path", { class: "marker", d: `M${peakAt + 0.5} ${1 - peak / high}h0` })),
      markLabel((peakAt + 0.5) / memoryColumns, 1 - peak / high, `peak, ${bytesText(peak)}`)],
      "", timeAxis(from, to)),
    legend([["var(--memory)", "allocated"], ["var(--text)", "reserved"]]));
}
