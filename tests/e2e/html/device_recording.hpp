#pragma once

#include <memory>
#include <string_view>

#include "pipeline/graph/report_recording.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// A dump that ranks a device, for a test to fill and turn into a page.
struct DeviceDump {
  DeviceDump() { catalog->ranks_device = true; }

  KindId kind(std::string_view op, std::string_view event, Phase phase, bool on_device = true) {
    const NameId name = catalog->ops.intern(op);
    const auto traits = [&](std::string_view) { return EventTraits{.phase = phase, .on_device = on_device}; };
    return catalog->add_kind({.op = name, .owner = name, .event = catalog->add_event(event, traits)});
  }

  Path page() {
    Input input;
    input.stem = "run";
    input.format = &ge::format();
    dump.format = "ge";
    const ReportOptions options{.reporters = {"html"}};
    ReportFolder folder(scratch.path(), input, options);
    report_recording(dump, 0, {input, options, space.budget(), folder});
    return scratch / "run_report_0.html";
  }

  Scratch scratch;
  SortSpace space{Budget{}};
  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();
  Recording dump{space, catalog};
};

}  // namespace ada::test
