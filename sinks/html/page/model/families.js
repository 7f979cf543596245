// How the model's sections show a kernel: its family and its shapes.

const familyColours = {
  matmul: "var(--compute)", attention: "var(--copy)", norm: "var(--memory)", elementwise: "var(--launch)", reduce: "var(--shape)",
  move: "var(--wait)", routing: "var(--compile)", exchange: "#b5486f", communication: "var(--communication)", sampling: "#b9bd3a",
  other: "var(--other)",
};
const familyKinds = Object.fromEntries(Object.entries(familyColours).map(([family, colour]) => [family, [family, colour]]));

// A GPU kernel's type can run to several lines. Tooltips have it whole.
const shortType = (type) => (type.length > 44 ? `${type.slice(0, 26)}…${type.slice(-14)}` : type);

// Without the empty places of a kernel's optional inputs.
const shapesText = (shapes) => nameText(shapes.split(";").filter(Boolean).join(";"));

// `times` is {family: time}. The longest comes first.
const familySegments = (times) => segmentsOf(familyKinds, times).sort((a, b) => b.time - a.time);
