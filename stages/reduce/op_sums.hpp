#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/model/names.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

// The totals of one recording, with no allocation for a single op.
struct OpList {
  struct Op : Calls {
    std::size_t owner = 0;  // both in `names`
    std::size_t event = 0;
    Phase phase = Phase::other;
    bool is_ranked = true;
    std::size_t buckets_end = 0;  // they begin where those of the op before end

    [[nodiscard]] bool is_kernel() const { return phase == Phase::compute && is_ranked; }
  };

  std::vector<std::string_view> names;
  std::vector<Op> ops;  // in order of first span
  std::vector<Sketch::Bucket> buckets;
};

// Adds up the ops of thousands of recordings. Unlike an OpTable, it compares a name once for each recording.
class OpSums {
 public:
  void add(const OpList& list);

  // The ranked ones, in order of first span.
  [[nodiscard]] std::vector<std::string> events() const;
  OpTable finish() &&;

 private:
  struct Sum {
    NameId owner;
    NameId event;
    OpTable::Entry entry;
  };

  std::uint32_t place_of(NameId owner, NameId event, const OpList::Op& op);

  Names names_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> places_;
  std::vector<Sum> sums_;  // in order of first span
};

}  // namespace ada
