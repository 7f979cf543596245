#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "stages/capture/span_meanings.hpp"
#include "stages/job/collective_batch.hpp"
#include "stages/job/groups.hpp"
#include "stages/job/job.hpp"
#include "stages/job/links.hpp"
#include "stages/job/matching/matcher.hpp"
#include "stages/model/device_work.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {

TEST_CASE("the matcher gives the same matches whether or not it spills") {
  for (const std::size_t memory : {std::size_t{64} << 10, std::size_t{64} << 20}) {
    Matcher matcher({.memory = memory});
    for (std::uint32_t rank = 0; rank < 4; ++rank) {
      for (std::uint32_t op = 0; op < 1000; ++op)
        matcher.add({.kind = op % 3, .serial = op, .rank = rank, .duration = 10 + ((rank + op) % 4)});
    }
    matcher.add({.kind = 9});
    matcher.add({.rank = 3, .duration = 99});  // a second time
    Nanos late = 0;
    Nanos waited = 0;
    const std::int64_t unmatched = matcher.match(4, [&](const Match& match) {
      for (const Arrival& one : match.arrivals) {
        late += match.late(one);
        waited += match.waited(one);
      }
    });
    CHECK(std::vector{unmatched, late, waited} == std::vector<Nanos>{2, 3000, 6000});
  }
}

TEST_CASE("an op without a group's id joins the only group that ends in its digits") {
  Groups groups;
  groups.learn({.groups = {{"1586", "dp", {4, 6}}, {"1097"}, {"2097"}}});
  CHECK(groups.find("", "hcom_allReduce__586__1") == groups.find("1586"));
  CHECK_FALSE(groups[groups.find("", "hcom_allReduce__097__1")].is_known);
  CHECK(groups.title(groups.find("1586")) == "dp of ranks 4, 6");
  CHECK(groups.title(groups.find("2097")) == "…097");
  CHECK(ranges_text({0, 1, 2, 3, 8, 9, 11}) == "0-3, 8, 9, 11");
}

TEST_CASE("a place in a group becomes a rank only where the captures show which") {
  Groups groups;
  groups.learn({.groups = {{"a", "dp", {4, 6}}}});
  groups.note_rank(groups.find("b"), 1);
  CHECK(groups.member(groups.find("a"), 1) == Member{6});
  CHECK(groups.member(groups.find("b"), 5) == Member{5});  // the only group in use

  groups.note_traffic(9, {{"c", 1, 0}, {"c", 1, 1}});
  CHECK(groups.member(groups.find("c"), 1) == Member{9});
  CHECK(groups.member(groups.find("c"), 0) == Member{0, false});
  CHECK(groups.member(groups.find("b"), 5) == Member{5, false});
  groups.note_rank(groups.find("b"), 3);
  CHECK(groups.member(groups.find("b"), 1) == Member{3});
}

TEST_CASE("a link is slow only beside links of its transport that moved about as much") {
  std::vector<RankLink> links(3, {.transport = "HCCS", .bytes = 40'000'000, .time = 2 * millisecond});
  links.push_back({.transport = "RDMA", .bytes = 40'000'000, .time = 9 * millisecond});
  links.push_back({.transport = "HCCS", .bytes = 96, .time = millisecond});
  links.push_back({.transport = "HCCS", .bytes = 40'000'000, .time = 8 * millisecond});
  judge_links(links);
  CHECK(links[0].cost() == 6 * millisecond);
  CHECK(std::ranges::count_if(links, &RankLink::is_slow) == 1);
}

TEST_CASE("a rank's work is the mean of its devices, and its collectives come in bounded batches") {
  DeviceWork work{Budget()};
  work.steps = {
      {.device = "0", .step = 7, .span = 100, .computing = 60, .communication = 30, .overlapped = 10},
      {.device = "1", .step = 7, .span = 200, .computing = 20}};
  work.free_time = {{.cause = FreeCause::queued, .call = "add", .source = "a.py(3): f", .time = 5},
                    {.time = 2}};
  const RankWork kept = rank_work_of(work);
  REQUIRE(kept.steps.size() == 1);
  CHECK(std::vector{kept.total().span, kept.total().computing, kept.total().communication} ==
        std::vector<Nanos>{150, 40, 10});
  CHECK(kept.free_time == NamedTimes{{"a.py(3): f (queued)", 5}, {"unlinked", 2}});

  Collective op{.group = work.names.intern("0")};
  work.set_name(op, capture::parse_collective_name("AllReduce-op"));
  for (int i = 0; i < 10'000; ++i) work.collectives.push_back(op);
  std::vector<std::int64_t> last_serials;
  for_each_batch(work, [&](const CollectiveBatch& batch) {
    CHECK(batch.series.at(0).group.empty());  // a number of this rank's own
    last_serials.push_back(batch.ops.back().serial);
  });
  CHECK(last_serials == std::vector<std::int64_t>{8191, 9999});
}

TEST_CASE("of hosts, the busiest stands out from 5% above the lower median") {
  const auto straggler = [](Nanos busiest) {
    Job job{.ranks = {{{.busy = 104}}, {{.busy = 90}}, {{.busy = busiest}}, {{.busy = 100}}}};
    job.find_median_and_busiest();
    return job.straggler();
  };
  CHECK_FALSE(straggler(104));
  CHECK(straggler(105) == 2);
}

TEST_CASE("among 1,000 hosts, noise names nobody, and one beyond it is found") {
  std::mt19937_64 random(7);  // NOLINT(*-msc32-c,*-msc51-cpp): the test must repeat
  const auto uniform = [&] { return static_cast<double>(1 + (random() % 1'000'000)) / 1'000'001; };
  int blamed = 0;
  for (int trial = 0; trial < 20; ++trial) {
    Job job;
    for (int rank = 0; rank < 1000; ++rank) {
      const double normal = std::sqrt(-2 * std::log(uniform())) * std::cos(2 * std::numbers::pi * uniform());
      job.ranks.push_back({{.busy = std::llround(1e9 * (1 + (0.03 * normal)))}});
    }
    job.find_median_and_busiest();
    CHECK(job.excess(job.ranks[job.busiest]) > 0.05);
    blamed += job.straggler() ? 1 : 0;
    job.ranks[7].busy = 1'200'000'000;
    job.find_median_and_busiest();
    CHECK(job.straggler() == 7);
  }
  CHECK(blamed == 0);
}

TEST_CASE("a name whose number comes again in each pass goes by order") {
  DeviceWork work{Budget()};
  for (const char* name :
       {"AllReduce-op534_0", "AllReduce-op12_0", "AllReduce-op534_0", "AllReduce-op12_0"}) {
    Collective op;
    work.set_name(op, capture::parse_collective_name(name));
    work.collectives.push_back(op);
  }
  std::vector<std::int64_t> serials;
  for_each_batch(work, [&](const CollectiveBatch& batch) {
    for (const CollectiveBatch::Op& op : batch.ops) serials.push_back(op.serial);
  });
  CHECK(serials == std::vector<std::int64_t>{0, 1, 2, 3});
}

}  // namespace ada::test
