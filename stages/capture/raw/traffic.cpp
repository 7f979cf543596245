#include "stages/capture/raw/traffic.hpp"

#include <algorithm>

#include "core/model/limits.hpp"
#include "core/time/durations.hpp"
#include "grammars/capture/raw/codes.hpp"

namespace ada::capture::raw {

void TrafficSums::add(std::int64_t plane, const PartWork& part, Nanos start, Nanos end,
                      bool is_point_to_point) {
  if (const auto found = sending_.find(plane); found != sending_.end()) {
    Sending& sending = found->second;
    if (part.is_rdma_payload != 0 && sending.later_parts == 0) {
      sending.bytes += part.bytes;
    } else if (++sending.later_parts == (is_point_to_point ? 2 : 4)) {
      count(sending.first, "RDMA", sending.bytes, end - sending.start);
      sending_.erase(found);
    }
  } else if (part.is_rdma_payload != 0) {
    sending_[plane] = {part, start, part.bytes, 0};
    limits::threads.check(sending_.size());
  } else if (part.is_sdma != 0 && (part.name == copy_ || part.name == reduction_)) {
    const std::string_view link = link_name(part.link);
    count(part, link.empty() ? "RESERVED" : link, part.bytes, end - start);
  }
}

void TrafficSums::count(const PartWork& part, std::string_view transport, std::uint64_t bytes, Nanos time) {
  if (part.rank == none) return;
  auto& [all_bytes, all_time] =
      sums_[{part.group, part.rank, part.peer == none ? part.rank : part.peer, transport}];
  all_bytes = saturating_add(all_bytes, static_cast<std::int64_t>(std::min<std::uint64_t>(bytes, forever)));
  all_time = saturating_add(all_time, std::max<Nanos>(time, 0));
  limits::job_ranks.check(sums_.size());
}

void TrafficSums::add_to(JobFacts& job) const {
  for (const auto& [link, sum] : sums_) {
    const auto& [group, from, to, transport] = link;
    job.traffic.push_back({std::to_string(group), from, to, std::string(transport), sum.first, sum.second});
  }
}

}  // namespace ada::capture::raw
