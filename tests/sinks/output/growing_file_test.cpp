#include "sinks/output/growing_file.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <random>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

std::string gzip_of(const Strings& texts) {
  const Scratch scratch;
  StagedFile staged(scratch / "a.gz");
  GrowingFile file(staged, Compression::gzip);
  Piece piece;
  for (const std::string& text : texts) {
    piece.text.clear();
    piece.text.append(text);
    file.compress(piece);
    file.write(piece);
    file.write(text);
  }
  file.finish();
  staged.commit();
  return read_file(scratch / "a.gz");
}

// zlib checks the length and the CRC.
std::string only_member(std::string_view gzip, std::size_t size) {
  std::string text(size + 1, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(gzip.data()),
                  .avail_in = static_cast<uInt>(gzip.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = static_cast<uInt>(text.size())};
  REQUIRE(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK);
  CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
  CHECK(stream.avail_in == 0);
  inflateEnd(&stream);
  return text.substr(0, stream.total_out);
}

TEST_CASE("gzip output is one member, whatever its pieces") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same case in every run
  std::string noise(300'000, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  const Strings texts{"a", "", noise, "", std::string(500'000, 'x'), noise.substr(0, 7)};
  std::string whole;
  for (const std::string& text : texts) whole += text + text;
  CHECK((only_member(gzip_of(texts), whole.size()) == whole));
  CHECK(only_member(gzip_of({}), 0).empty());
}

}  // namespace
}  // namespace ada::test
