#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "grammars/capture/communication_json.hpp"
#include "grammars/capture/job_step_times.hpp"
#include "stages/attribute/filter.hpp"
#include "stages/model/device_work.hpp"
#include "stages/sort/external_sorter.hpp"

namespace ada::capture {

// Takes what the vendor's own analysis says of a rank's communication and steps. Where the rank has tasks,
// that only tells their groups. Where it has none, that is all there is.
class JobRecords {
 public:
  JobRecords(DeviceWork& work, bool has_tasks, const FilterOptions& filter, const Budget& budget);

  // Whether add_step() matters.
  [[nodiscard]] bool wants_steps() const { return !has_tasks_; }

  void add_group(const JobFacts::Group& group);
  void add_op(std::string_view step, std::string_view name, std::string_view group,
              communication::OpTime time);
  void add_transfer(std::string_view step, std::string_view group, const communication::Transfer& transfer);
  void add_step(const VendorStep& step);

  void finish();

 private:
  [[nodiscard]] bool is_chosen(std::string_view step) const;
  void note_group(std::string_view id);
  void name_groups();
  NameId guess_group(const Collective& op);
  void adopt_ops();

  DeviceWork& work_;
  bool has_tasks_;
  bool has_transits_ = false;  // without the parts of collectives, the vendor gives 0 for all
  const FilterOptions& filter_;
  SortSpace space_;
  ExternalSorter<Collective, ByKey<&Collective::start>> ops_{space_};
  std::map<std::string, JobFacts::Group, std::less<>> groups_;
  std::map<std::tuple<std::string, std::int64_t, std::int64_t, std::string>, JobFacts::Traffic> traffic_;
};

}  // namespace ada::capture
