// What the words of a profile mean, for a reader who has not seen the manual.

const causeMeanings = {
  not_issued: "the program had not asked for the task yet",
  queued: "the task waited in torch_npu's queue",
  launched: "the task was on its way, or behind a copy or an event",
  unlinked: "the capture does not say what launched the task",
};

// By a column's key. These are spelt out under each table that has the column.
const columnMeanings = new Map([
  ["pipe", "the core's busiest pipe: mac and vec compute, mte and fixpipe move data, and scalar is control"],
  ["pipe_ratio", "the share of the kernel's time in which that pipe worked"],
  ["free_after_us", "the free time that follows these calls"],
  ["own_lateness_us", "lateness that the rank did not inherit by waiting for others"],
  ["wait_of_all_us", "the wait of the last captured rank to arrive, which no captured rank caused"],
  ["busy", "time at work, without waits for the device or for other ranks"],
]);

// [[term, meaning]] for the causes that `names` hold, alone or as in "main.py(7): train (queued)".
const causesIn = (names) =>
  Object.entries(causeMeanings).filter(([cause]) => names.some((name) => name === cause || name?.endsWith(`(${cause})`)));

const glossary = (terms) =>
  terms.length > 0 && el("ul", { class: "note glossary" }, terms.map(([term, meaning]) => el("li", {}, el("strong", {}, term), `: ${meaning}`)));
