// Figures, and how they read. Times are microseconds, as in --json.

const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const medianOf = (values) => [...values].sort((a, b) => a - b)[(values.length - 1) >> 1];
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const fraction = (amount, whole) => (whole ? amount / whole : 0);
const cssPercent = (share) => `${share * 100}%`;

// These four agree with core/text/text.hpp and core/model/catalog.hpp.
function timeText(micros) {
  const size = Math.abs(micros);
  if (size < 1) return `${Math.round(micros * 1e3)} ns`;
  if (size >= 1e9) return `${Math.round(micros / 1e6)} s`;
  const [scale, unit] = size < 1e3 ? [1, "µs"] : size < 1e6 ? [1e3, "ms"] : [1e6, "s"];
  return `${Number((micros / scale).toPrecision(4))} ${unit}`;
}
function percentText(share) {
  const size = Math.abs(share);
  const shown = size < 1 ? Math.sign(share) * Math.min(size, 0.999) : share; // nearly all must not read as all
  return `${(shown * 100).toFixed((size > 0 && size < 0.0995) || (size > 0.99 && size < 1) ? 1 : 0)}%`;
}
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const spokenName = (name) => name.replace(/^\[(.+)\]$/s, "$1") || "(nameless)";

const countFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const countText = (count) => countFormat.format(count);
const numberText = (number) => countText(Math.abs(number) < 1000 ? Number(number.toPrecision(4)) : Math.round(number));

function bytesText(bytes) {
  const unit = clamp(Math.floor(Math.log2(Math.abs(bytes)) / 10), 0, 4);
  return `${Number((bytes / 1024 ** unit).toPrecision(4))} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}
const signedTime = (micros) => (micros > 0 ? "+" : "") + timeText(micros);

// A time with enough digits to tell it from one that is `apart` away.
function instantText(micros, apart) {
  if (micros === 0) return "0";
  const size = Math.abs(micros);
  const [scale, unit] = size < 1 ? [1e-3, "ns"] : size < 1e3 ? [1, "µs"] : size < 1e6 ? [1e3, "ms"] : [1e6, "s"];
  const decimals = Math.ceil(Math.log10(scale / Math.max(apart, 1e-3)) - 1e-9);
  return `${Number((micros / scale).toFixed(Math.max(0, decimals)))} ${unit}`;
}
