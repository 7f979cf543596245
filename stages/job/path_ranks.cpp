#include "stages/job/path_ranks.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "grammars/common/quantities.hpp"

namespace ada {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

struct Number {
  std::int64_t value;
  std::string_view before;  // all of the path up to it
};
using Numbers = std::vector<Number>;
using Ranks = std::vector<std::int64_t>;

Numbers numbers_in(std::string_view path) {
  Numbers numbers;
  for (std::size_t start = path.find_first_of(decimal_digits); start != std::string_view::npos;) {
    const std::size_t end = path.find_first_not_of(decimal_digits, start);
    if (const auto value = parse_count(path.substr(start, end - start)))
      numbers.push_back({*value, path.substr(0, start)});
    start = path.find_first_of(decimal_digits, end);
  }
  return numbers;
}

const Number* after_word_rank(const Numbers& numbers) {
  const auto found = std::ranges::find_if(numbers.rbegin(), numbers.rend(), [](const Number& number) {
    const std::string_view word = number.before.substr(0, number.before.find_last_not_of("_-.=") + 1);
    return word.ends_with("rank") || word.ends_with("Rank") || word.ends_with("RANK");
  });
  return found == numbers.rend() ? nullptr : &*found;
}

// Two paths may share a rank only if they are the same up to it, like 3/train.log and 3/ge_profiling_77.txt.
std::optional<Ranks> try_ranks(std::span<const Numbers> paths,
                               const std::function<const Number*(const Numbers&)>& pick) {
  Ranks ranks;
  std::map<std::int64_t, std::string_view> beginnings;
  for (const Numbers& numbers : paths) {
    const Number* number = pick(numbers);
    if (number == nullptr ||
        beginnings.try_emplace(number->value, number->before).first->second != number->before)
      return std::nullopt;
    ranks.push_back(number->value);
  }
  return ranks;
}

// Paths that differ only in their numbers, like n0/w0.log and n0/w1.log, are from different processes.
bool tells_apart(std::span<const std::string> paths, const Ranks& ranks) {
  std::set<std::pair<std::int64_t, std::string>> seen;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    std::string shape = paths[i];
    std::erase_if(shape, [](char c) { return decimal_digits.find(c) != std::string_view::npos; });
    if (!seen.emplace(ranks[i], std::move(shape)).second) return false;
  }
  return true;
}

}  // namespace

std::optional<std::int64_t> rank_named_in(std::string_view path) {
  const Numbers numbers = numbers_in(path);
  const Number* number = after_word_rank(numbers);
  return number == nullptr ? std::nullopt : std::optional(number->value);
}

std::optional<Ranks> ranks_in_paths(std::span<const std::string> paths) {
  std::vector<Numbers> all;
  std::ranges::transform(paths, std::back_inserter(all), numbers_in);
  std::optional<Ranks> best = try_ranks(all, after_word_rank);
  if (best) return best;

  // Of several, the smallest numbers are the ranks, and the others process ids or times.
  for (std::size_t index = 0; index < all.front().size(); ++index) {
    const std::optional<Ranks> ranks = try_ranks(
        all, [&](const Numbers& numbers) { return index < numbers.size() ? &numbers[index] : nullptr; });
    if (!ranks || std::ranges::min(*ranks) == std::ranges::max(*ranks) || !tells_apart(paths, *ranks))
      continue;
    if (!best || std::ranges::max(*ranks) < std::ranges::max(*best)) best = ranks;
  }
  return best;
}

}  // namespace ada
