#include "pipeline/dump_meter.hpp"

#include <map>

#include "grammars/ge_log.hpp"

namespace ada {
namespace {

class MeteredReader : public Reader {
 public:
  MeteredReader(std::unique_ptr<Reader> reader, OpenDumpsHandler handle)
      : reader_(std::move(reader)), handle_(std::move(handle)) {}

  Cut cut(std::string_view pending, Flow flow) override { return reader_->cut(pending, flow); }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    auto batch = std::make_unique<MeteredBatch>();
    batch->inner = reader_->make_batch();
    return batch;
  }

  void parse(Block block, Batch& untyped) const override {
    auto& batch = dynamic_cast<MeteredBatch&>(untyped);
    reader_->parse(block, *batch.inner);
    SharedNames keys;
    ge::parse(block, keys, batch.parsed);
  }

  void take(Batch& untyped) override {
    auto& batch = dynamic_cast<MeteredBatch&>(untyped);
    reader_->take(*batch.inner);
    for (const ge::Record& record : batch.parsed.records) count(record);
    report();
  }

  void finish() override {
    reader_->finish();
    by_rank_.clear();
    report();
  }

 private:
  struct MeteredBatch : Batch {
    std::unique_ptr<Batch> inner;
    ge::Parsed parsed;
  };

  void count(const ge::Record& record) {
    if (record.mark == ge::Mark::header) by_rank_[record.rank] = {.declared = record.time};
    if (record.mark == ge::Mark::end_marker) by_rank_.erase(record.rank);
    if (record.mark < ge::Mark::instant ||
        (record.mark == ge::Mark::instant && by_rank_.contains(record.rank)))
      ++by_rank_[record.rank].records;
  }

  void report() const {
    OpenDumps sum{.count = std::ssize(by_rank_)};
    for (const auto& [rank, dump] : by_rank_) {
      sum.records += dump.records;
      sum.declared = saturating_add(sum.declared, dump.declared);
    }
    handle_(sum);
  }

  std::unique_ptr<Reader> reader_;
  OpenDumpsHandler handle_;
  std::map<std::int32_t, OpenDumps> by_rank_;
};

}  // namespace

std::unique_ptr<Reader> with_meter(std::unique_ptr<Reader> reader, OpenDumpsHandler handle) {
  return std::make_unique<MeteredReader>(std::move(reader), std::move(handle));
}

}  // namespace ada
