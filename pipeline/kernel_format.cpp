#include "pipeline/format.hpp"

namespace ada {

const Format& kernel_format() {
  static constexpr Format not_built_yet{
      .find = [](const std::filesystem::path&) { return std::vector<Input>(); }};
  return not_built_yet;
}

}  // namespace ada
