#include "stages/reduce/device_work.hpp"

#include <fmt/core.h>

#include "grammars/common/quantities.hpp"

namespace ada {

void DeviceWork::set_name(Collective& collective, std::string_view name) {
  const std::size_t end = std::min(name.rfind('_'), name.size());
  const std::size_t start = name.substr(0, end).rfind('_') + 1;
  const std::string_view number = name.substr(start, end - start);
  const std::optional<std::int64_t> serial =
      number.size() > 1 && number[0] == '0' ? std::nullopt : parse_count(number);
  collective.serial = serial.value_or(Collective::unknown);
  collective.name_start = names.intern(serial ? name.substr(0, start) : name);
  collective.name_end = serial ? names.intern(name.substr(end)) : no_name;
}

std::string DeviceWork::name_of(const Collective& collective) const {
  if (collective.serial == Collective::unknown) return std::string(names[collective.name_start]);
  return fmt::format("{}{}{}", names[collective.name_start], collective.serial, names[collective.name_end]);
}

}  // namespace ada
