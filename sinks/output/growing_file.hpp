#pragma once

#include <string>
#include <string_view>

#include "sinks/output/sink.hpp"

namespace ada {

// ".zst", ".gz" or nothing.
std::string_view extension_of(Compression compression);

// A report that grows with the log, written piece by piece. Under --compress each piece is a frame of its
// own, so pieces are compressed in parallel and the bytes do not depend on the number of threads.
class GrowingFile {
 public:
  GrowingFile(StagedFile& file, Compression compression) : file_(file), compression_(compression) {}
  GrowingFile(const ReportContext& context, std::string_view kind, std::string_view extension);

  void compress(Piece& piece) const;
  // After compress().
  void write(const Piece& piece);
  void write(std::string_view text);

  // Before compression.
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  StagedFile& file_;
  Compression compression_;
  std::uint64_t size_ = 0;
};

// A report with some text for every row.
class RowTextSink : public Sink {
 public:
  void format(RowBatch batch, Piece& piece) const final {
    piece.text.clear();
    put_rows(batch, piece.text);
    file_.compress(piece);
  }
  void take(RowBatch /*batch*/, Piece& piece) final { file_.write(piece); }
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}

 protected:
  explicit RowTextSink(const GrowingFile& file) : file_(file) {}

  virtual void put_rows(RowBatch batch, TextBuffer& text) const = 0;
  GrowingFile& file() { return file_; }

 private:
  GrowingFile file_;
};

}  // namespace ada
