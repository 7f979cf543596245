#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <shared_mutex>
#include <string>
#include <utility>

#include "core/model/error.hpp"
#include "pipeline/formats/format.hpp"

namespace ada {

// Reads a running job's log whatever goes wrong. A fault, such as a full disk or a limit, costs only the
// dumps that are open. The job's text is still passed on, and a fresh reader takes the later dumps.
class RecoveringReader : public Reader {
 public:
  using FailureHandler = std::function<void(const std::exception&)>;

  // `on_lost_dump` gets what was read of such a dump, so that it can keep its number. `on_failure` gets each
  // fault, and the first failure to pass text on. `lines` of the log have been read before.
  RecoveringReader(ReadContext context, RecordingHandler on_lost_dump, FailureHandler on_failure,
                   std::uint64_t lines = 0);

  Cut cut(std::string_view pending, Flow flow) override;
  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override;
  void parse(Block block, Batch& batch) const override;
  void take(Batch& batch) override;
  void finish() override;

  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  [[nodiscard]] bool has_open_dump() const { return has_open_dump_; }
  // Whether the log may be within a lost dump, whose rest a new RecoveringReader would report.
  [[nodiscard]] bool has_had_fault() const { return generation_ > 1; }

 private:
  struct OwnBatch;

  void parse_piece(Block piece, OwnBatch& batch) const;
  void take_piece(Block piece, OwnBatch& batch);
  void recover(const std::exception& fault);
  void start_reader();
  void hand_over(Recording& dump);
  void pass_text(std::string_view text);

  ReadContext context_;
  RecordingHandler on_lost_dump_;
  FailureHandler on_failure_;
  mutable std::shared_mutex replacing_;  // cut() and parse() run beside take(), which may replace the reader
  std::unique_ptr<Reader> reader_;
  std::uint64_t generation_ = 0;  // counts the readers
  std::uint64_t lines_;
  std::uint64_t lines_before_reader_ = 0;
  bool has_open_dump_ = false;
  bool is_discarding_ = false;
  bool text_has_failed_ = false;
  std::string last_fault_;                                          // within the present dump
  std::set<std::pair<std::optional<int>, std::string>> recovered_;  // ranks and processes, since a fault
};

// What to tell the user about a fault that a RecoveringReader recovered from, in the log of that name.
Error lost_dump_error(const std::exception& fault, const std::string& name);

}  // namespace ada
