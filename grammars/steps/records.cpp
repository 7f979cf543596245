#include "grammars/steps/records.hpp"

#include <boost/spirit/home/x3/binary.hpp>

#include "core/model/limits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::step {
namespace {

namespace x3 = boost::spirit::x3;
using grammar::into;
using grammar::matched;
using grammar::parse_prefix;
using x3::lit;

const auto blank = lit(' ') | '\t';
const auto line_start = -grammar::bom >> *blank;
const auto rest_of_line = *(x3::byte_ - x3::eol);

}  // namespace

const std::vector<Record>& RecordParser::feed(std::string_view bytes) {
  constexpr std::size_t record_size = 20;
  pending_ += bytes;
  records_.clear();
  Record record;
  const auto task_id = x3::little_word;
  const auto fields = x3::little_qword[into(record.tag)] >> task_id >> x3::little_word[into(record.stream)] >>
                      x3::little_qword[into(record.count)];
  parse_prefix(pending_, *(fields >> x3::eps[([&](auto& /*context*/) { records_.push_back(record); })]));
  pending_.erase(0, records_.size() * record_size);
  return records_;
}

bool sets_up_data_queue(std::string_view task_descriptions) {
  const auto wanted = line_start >> "Default/InitDataSetQueue";
  return parse_prefix(task_descriptions, *(!wanted >> rest_of_line >> x3::eol) >> wanted);
}

std::int64_t parse_points(std::string_view text, PointNames& names) {
  std::uint64_t tag = 0;
  std::int64_t others = 0;
  const auto keep = [&](auto& context) {
    limits::name_length.check(x3::_attr(context).size());
    names[tag].assign(matched(context));
    limits::columns.check(names.size());
  };
  const auto point = x3::uint64[into(tag)] >> +blank >> x3::raw[+(x3::byte_ - blank - x3::eol)][keep];
  const auto other = x3::eps[([&](auto& /*context*/) { ++others; })];
  parse_prefix(text, (line_start >> (point | &(x3::eol | x3::eoi) | other) >> rest_of_line) % x3::eol);
  return others;
}

}  // namespace ada::step
