#include "sinks/output/deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <random>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a zlib stream holds its text, whether that is short, long or does not shrink") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same case in every run
  for (const std::size_t size : {1U, 15U, 16U, 17U, 300U, 70'000U, 2'000'000U}) {
    for (const unsigned letters : {1U, 4U, 256U}) {
      std::string text(size, '\0');
      for (char& byte : text) byte = static_cast<char>(random() % letters);
      TextBuffer compressed;
      deflate(text, Deflated::zlib_stream, compressed);

      std::string inflated(size + 1, '\0');
      uLongf length = inflated.size();
      REQUIRE(uncompress(reinterpret_cast<Bytef*>(inflated.data()), &length,
                         reinterpret_cast<const Bytef*>(compressed.view().data()),
                         compressed.size()) == Z_OK);
      CHECK((inflated.substr(0, length) == text));
    }
  }
}

}  // namespace ada::test
