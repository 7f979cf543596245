#pragma once

#include <cstdint>
#include <string_view>

#include "sinks/output/sink.hpp"

namespace ada {

// ".zst", ".gz" or nothing.
std::string_view extension_of(Compression compression);

// A report that grows with the input, written piece by piece. Pieces are compressed without regard to each
// other, so that it can be done in parallel and the bytes do not depend on the number of threads.
class GrowingFile {
 public:
  GrowingFile(StagedFile& file, Compression compression);
  GrowingFile(const ReportContext& context, std::string_view kind, std::string_view extension);

  // May run for several pieces at once.
  void compress(Piece& piece) const;
  // After compress().
  void write(const Piece& piece);
  // Cuts a long text into pieces, and compresses them in parallel.
  void write(std::string_view text);
  // After the last write.
  void finish();

  // Before compression.
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  StagedFile& file_;
  Compression compression_;
  std::uint64_t size_ = 0;
  std::uint32_t crc_ = 0;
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
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override { file_.finish(); }

 protected:
  explicit RowTextSink(const GrowingFile& file) : file_(file) {}

  GrowingFile& file() { return file_; }

 private:
  virtual void put_rows(RowBatch batch, TextBuffer& text) const = 0;

  GrowingFile file_;
};

}  // namespace ada
