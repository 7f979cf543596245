#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/model/names.hpp"
#include "stages/job/collective_batch.hpp"
#include "stages/job/lateness.hpp"
#include "stages/job/matching/delay_sums.hpp"
#include "stages/job/matching/exchange_finder.hpp"
#include "stages/job/matching/matcher.hpp"
#include "stages/job/matching/send_pairer.hpp"
#include "stages/job/matching/serial_aligner.hpp"

namespace ada {

// Takes the ranks twice, one at a time, as no rank knows all of the job's steps and groups.
class LatenessBuilder {
 public:
  explicit LatenessBuilder(const Budget& budget) : matcher_(budget), peer_space_(budget.share(4)) {}

  // First every rank's work.
  void survey(const RankWork& work, const OpList& ops);
  // Then their numbers, ascending.
  void set_ranks(std::span<const std::int64_t> ranks);
  // Then the work again, and the collectives. `rank` is an index among those numbers.
  void add(std::size_t rank, const RankWork& work, const OpList& ops);
  void add(std::size_t rank, const CollectiveBatch& batch);

  Lateness finish(Nanos median_wall) &&;

 private:
  // What numbers some of one rank's ops: their group, or their name where they go by order.
  struct Counter {
    std::uint32_t ops = 0;
    std::uint32_t shift = 0;  // which wraps around, as serial numbers do
    bool is_aligned = false;
    Nanos first_ops_end = CollectiveBatch::unknown;
    std::vector<SerialAligner::Op> leading;

    bool count_and_check_first(const CollectiveBatch::Op& op, Direction direction);
  };
  struct OpenSeries {
    Arrival pattern;
    Direction direction = Direction::collective;
    bool counts_anew = false;  // its numbers count within steps, which the job ignores
    std::uint32_t pair_kind = 0;
    Counter* counter = nullptr;
  };

  void set_columns(std::size_t ranks);
  void set_stages();
  NameId step_id(const std::string& step);
  std::uint32_t kind_of(std::string_view name, const OpKind& kind);
  OpenSeries open(std::size_t rank, const CollectiveBatch::Series& series);
  void align(const CollectiveBatch& batch, std::span<const OpenSeries> series);
  void add_exchange(const ExchangeFinder::Found& found);

  Lateness result_;
  Matcher matcher_;
  SortSpace peer_space_;
  PeerOpSorter peer_ops_{peer_space_};
  SerialAligner aligner_;
  ExchangeFinder exchange_finder_;
  Names steps_;
  bool has_nameless_step_ = false;    // as the only one of a rank
  std::vector<std::size_t> columns_;  // the index in Lateness::steps of each surveyed step
  std::int64_t pipeline_size_ = 0;
  std::int64_t stage_count_ = 0;
  Names op_names_;
  boost::unordered_flat_map<std::pair<NameId, Groups::Id>, std::uint32_t> kind_ids_;
  std::vector<OpKind> kinds_;
  std::map<std::uint64_t, Counter> counters_;  // of the current rank
};

}  // namespace ada
