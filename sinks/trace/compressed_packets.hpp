#pragma once

#include <string>
#include <string_view>

namespace ada::perfetto {

// The same packets, deflated in groups within packets of their own. Perfetto's recorder writes these too, and
// the file remains an ordinary trace.
std::string compressed_packets(std::string_view packets);

}  // namespace ada::perfetto
