#include "core/error.hpp"
#include "sinks/reporters.hpp"

namespace ada {

std::unique_ptr<Sink> make_html_sink(const ReportContext& /*context*/) {
  throw Error("the web page is not built yet");
}

}  // namespace ada
