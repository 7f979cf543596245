#include "stages/diff/owner_change.hpp"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "stages/diff/op_aliases.hpp"

namespace ada {
namespace {

// One side's time by op and module.
struct OwnerSums {
  explicit OwnerSums(const NamedTimes& times) {
    for (const auto& [both, time] : times) {
      const std::size_t cut = both.find(Breakdown::module_separator);
      const std::string op = cut == 0 ? "(no op)" : both.substr(0, cut);
      const std::string module = both.substr(cut + 1);
      const std::string common = common_name_of(op);
      ops[common] += time;
      names[common].insert(op);
      modules[module.empty() ? "(no module)" : module] += time;
      if (!module.empty()) modules_of_op[common][module] += time;
      (cut == 0 ? without_op : with_op) += time;
    }
  }

  NamedTimes ops;  // by their common names, as are the next two
  std::map<std::string, std::set<std::string>> names;
  std::map<std::string, NamedTimes> modules_of_op;
  NamedTimes modules;
  Nanos with_op = 0;
  Nanos without_op = 0;
};

}  // namespace

void compare_owners(const NamedTimes& before, const NamedTimes& after, StepChange& change) {
  OwnerSums old(before);
  OwnerSums now(after);
  // Under graph replay, the few kernels that have an op say nothing of the rest.
  if (old.with_op <= old.without_op || now.with_op <= now.without_op) return;
  const bool has_modules = !old.modules_of_op.empty() && !now.modules_of_op.empty();
  if (has_modules) change.by_module = compare(old.modules, now.modules);
  for (const Change& op : compare(old.ops, now.ops)) {
    StepChange::OpChange row{{"", "", op.before, op.after}};
    const std::set<std::string>& old_names = old.names[op.name];
    for (const std::string& name : old_names) row.name += (row.name.empty() ? "" : " / ") + name;
    for (const std::string& name : now.names[op.name]) {
      if (!old_names.contains(name)) row.name += (row.name.empty() ? "" : " / ") + name;
    }
    const std::vector<Change> modules = compare(old.modules_of_op[op.name], now.modules_of_op[op.name]);
    if (const auto* module = largest_along(modules, op.delta()); module != nullptr && has_modules) {
      row.module = module->name;
      row.in_module = module->delta();
    }
    change.by_op.push_back(std::move(row));
  }
}

}  // namespace ada
