#include "stages/model/device_work.hpp"

#include <fmt/core.h>

#include "grammars/common/quantities.hpp"

namespace ada {

namespace {

// The digits that count the calls: the last but one field of allReduce__586_3_1, or else those at the
// end.
std::string_view serial_in(std::string_view name) {
  const auto digits_ending = [](std::string_view text) {
    return text.substr(text.find_last_not_of("0123456789") + 1);
  };
  const std::string_view last = digits_ending(name);
  const std::string_view before = name.substr(0, name.size() - last.size());
  const std::string_view earlier =
      before.ends_with('_') ? digits_ending(before.substr(0, before.size() - 1)) : "";
  return earlier.empty() ? last : earlier;
}

}  // namespace

void DeviceWork::set_name(Collective& collective, std::string_view name) {
  const std::string_view number = serial_in(name);
  const std::optional<std::int64_t> serial =
      number.size() > 1 && number[0] == '0' ? std::nullopt : parse_count(number);
  const auto lead = static_cast<std::size_t>(number.data() - name.data());
  collective.serial = serial.value_or(Collective::unknown);
  collective.name_start = names.intern(serial ? name.substr(0, lead) : name);
  collective.name_end = serial ? names.intern(name.substr(lead + number.size())) : no_name;
}

std::string DeviceWork::name_of(const Collective& collective) const {
  if (collective.serial == Collective::unknown) return std::string(names[collective.name_start]);
  return fmt::format("{}{}{}", names[collective.name_start], collective.serial, names[collective.name_end]);
}

}  // namespace ada
