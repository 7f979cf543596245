#include "core/model/shared_names.hpp"

#include <array>
#include <thread>

#include "core/text/hash.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("threads that intern the same names get the same ids") {
  constexpr std::size_t count = 5000;
  SharedNames names;
  std::array<std::vector<SharedNames::Id>, 4> ids;
  {
    std::vector<std::jthread> threads;
    threads.reserve(ids.size());
    for (auto& own : ids) {
      threads.emplace_back([&] {
        for (std::size_t i = 0; i < count; ++i) {
          const std::string text = std::to_string(i);
          const SharedNames::Id known = names.find(text, hash_of(text));
          own.push_back(known == SharedNames::absent ? names.add(text, hash_of(text)) : known);
        }
      });
    }
  }
  for (const auto& own : ids) CHECK(own == ids.front());
  CHECK(names.text(ids[0][count - 1]) == std::to_string(count - 1));
}

}  // namespace ada::test
