// The families of kernels, as segments of a bar.
"use strict";

const familyColours = {
  matmul: "var(--compute)", attention: "var(--copy)", norm: "var(--memory)", elementwise: "var(--launch)", reduce: "var(--shape)",
  move: "var(--wait)", routing: "var(--compile)", exchange: "#b5486f", communication: "var(--communication)", sampling: "#b9bd3a",
  other: "var(--other)",
};
const familyKinds = Object.fromEntries(Object.entries(familyColours).map(([family, colour]) => [family, [family, colour]]));

// `times` is {family: time}. The longest comes first.
const familySegments = (times) => segmentsOf(familyKinds, times).sort((a, b) => b.time - a.time);
