#include "grammars/capture/gc_record.hpp"

#include <boost/spirit/home/x3/binary.hpp>

#include "grammars/common/csv.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::gc {

namespace x3 = boost::spirit::x3;
using grammar::matched;
using grammar::parse_prefix;

std::vector<Record> parse_records(std::string_view bytes) {
  std::vector<Record> records;
  Record record{};
  const auto word = [](std::uint64_t& value) { return x3::little_qword[grammar::into(value)]; };
  const auto keep = x3::eps[([&](auto& /*context*/) { records.push_back(record); })];
  parse_prefix(bytes, *(word(record.pid) >> word(record.start) >> word(record.end) >> keep));
  return records;
}

std::optional<std::int64_t> host_value(std::string_view log, std::string_view key) {
  std::string_view section;
  std::string_view name;
  std::optional<std::int64_t> value;
  const auto text_before = [](const std::string& stops, auto use) {
    return x3::raw[*~x3::standard::char_(stops)]
                  [([use](auto& context) { use(csv::trimmed(matched(context))); })];
  };
  const auto heading = '[' >> text_before("]\n", [&](std::string_view text) { section = text; }) >> ']';
  const auto setting = text_before(":=\n", [&](std::string_view text) { name = text; }) >>
                       (x3::lit(':') | '=') >> text_before("\n", [&](std::string_view text) {
                         if (section == "Host" && name == key) value = csv::parse_integer(text);
                       });
  const auto line = -grammar::bom >> -(heading | setting) >> *~x3::standard::char_('\n');
  parse_prefix(log, line % '\n');
  return value;
}

}  // namespace ada::gc
