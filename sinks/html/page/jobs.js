// The page of a folder's jobs, from the data of sinks/html/job_page.cpp. It shows one at a time.
"use strict";

function jobSections(job) {
  const taken = [];
  const tables = { take: (key) => (taken.push(key), job.tables.items.find((table) => table.key === key)) };
  const waitsForPeers = job.step_rows != null;
  const isIncomplete = job.missing_inputs.length > 0;
  return [
    verdictSection(job),
    waitsForPeers ? latenessTiles(job) : busiestTiles(job),
    isIncomplete && caveatsSection(job),
    changesSection(job),
    waitsForPeers ? latenessSections(job, tables) : busiestSections(job),
    tableSections(job.tables, taken),
    opsSection(job),
    !isIncomplete && caveatsSection(job),
  ];
}

function showJobs(jobs) {
  const body = el("div");
  const buttons = jobs.map(({ name }, i) => el("button", { onclick: () => choose(i) }, nameText(name)));
  function choose(chosen) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
    const { name, details } = jobs[chosen];
    fill(body, details ? jobSections(details)
      : section("job-verdict", name, "Its details did not fit on this page: run ada-pa on its folders alone."));
  }
  const count = jobs.at(-1).number;
  show(count > 1 && section("jobs", `${countText(count)} jobs, rounds or roles`,
    "In order of their start. Each is judged alone, and no time is summed across them. Choose one for its details.",
    el("div", { class: "jobs" }, jobs.map(({ ranks, verdict }, i) =>
      [buttons[i], el("span", { class: "number note" }, counted(ranks, "rank")), nameText(verdict)])),
    foldNote(count > jobs.length && `${countText(count - jobs.length)} of them are left out: the earliest of those with the smallest ` +
      "delay, or with none. The command ada-pa merge prints every verdict.")),
  body);
  choose(jobs.length - 1);
}

showJobs([...data].sort((a, b) => a.number - b.number));
