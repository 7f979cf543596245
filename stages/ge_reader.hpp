#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "stages/reader.hpp"

namespace ada::ge {

using TextHandler = std::function<void(std::string_view)>;

// Sends each line to its rank's dump. `pass_text`, if set, gets all the text that is not GE's.
std::unique_ptr<Reader> make_reader(SpanSpace& space, DumpHandler handle, TextHandler pass_text = {});

}  // namespace ada::ge
