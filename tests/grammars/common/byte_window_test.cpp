#include "grammars/common/byte_window.hpp"

#include <rapidcheck.h>

#include <string>
#include <vector>

#include "grammars/common/line_ends.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// In a buffer of just its size, so that a sanitizer sees any read past the end.
std::vector<char> any_bytes(const rc::Gen<char>& byte) {
  return *rc::gen::container<std::vector<char>>(*rc::gen::inRange<std::size_t>(0, 1500), byte);
}

TEST_CASE("a byte window finds each wanted byte, and its filler past the end") {
  CHECK(rc::check([] {
    const std::vector<char> text = any_bytes(rc::gen::element('a', ',', '"', '\0', '\xAC', '\xFF'));
    const char* last = text.data() + text.size();
    for (std::size_t from = text.size() - std::min<std::size_t>(text.size(), 80); from <= text.size();
         ++from) {
      std::uint64_t expected = 0;
      for (std::size_t i = 0; i < 64; ++i) {
        if (from + i >= text.size() || text[from + i] == ',' || text[from + i] == '\xFF')
          expected |= std::uint64_t{1} << i;
      }
      RC_ASSERT(grammar::ByteWindow<64>(text.data() + from, last, ',').find(',', '\xFF') == expected);
    }
  }));
}

TEST_CASE("find_pair agrees with find") {
  CHECK(rc::check([] {
    const std::vector<char> bytes =
        any_bytes(rc::gen::weightedElement<char>({{20, 'x'}, {6, '<'}, {1, 's'}}));
    const std::string_view text(bytes.data(), bytes.size());
    for (std::size_t from = 0; from <= text.size(); from += 7)
      RC_ASSERT(grammar::find_pair(text, '<', 's', from) == text.find("<s", from));
  }));
}

TEST_CASE("line ends are all found, however close or far apart") {
  CHECK(rc::check([] {
    const auto others = *rc::gen::element<std::size_t>(0, 1, 30, 500);
    const std::vector<char> text = any_bytes(rc::gen::weightedElement<char>({{others, 'x'}, {1, '\n'}}));
    std::vector<const char*> expected;
    for (const char& byte : text) {
      if (byte == '\n') expected.push_back(&byte);
    }
    std::vector<const char*> found;
    grammar::LineEnds ends({text.data(), text.size()});
    for (auto some = ends.next(); !some.empty(); some = ends.next()) {
      RC_ASSERT(some.size() <= grammar::LineEnds::most);
      found.insert(found.end(), some.begin(), some.end());
    }
    RC_ASSERT(std::ranges::equal(found, expected));
  }));
}

}  // namespace
}  // namespace ada::test
