// A guess names the kernels that run between two passes. It cuts the attentions into runs. If the guess is
// right, the runs have one length. Kernel names only decide which guess is tried first.
#include "stages/structure/order/passes.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>
#include <vector>

#include "stages/structure/order/pass_checks.hpp"

namespace ada::structure {
namespace {

constexpr std::int64_t most_layers = 512;
constexpr std::int64_t most_usual_layers = 128;
constexpr std::size_t most_run_lengths = 5;
constexpr std::uint32_t most_guessed_symbols = 4096;
constexpr double least_share_of_passes = 0.25;  // of the attentions; a draft model may run the rest
constexpr std::int64_t most_lost_attentions = 2;
constexpr std::int64_t passes_for_each_damaged = 20;

struct RunsOfLength {
  std::int64_t count = 0;
  std::int64_t finished = 0;  // by a sampler, a loss or a backward kernel

  // A server's rank that has no requests runs passes without sampling.
  [[nodiscard]] bool end_passes() const { return 2 * finished >= count; }
};
using RunsByLength = std::map<std::int64_t, RunsOfLength, std::greater<>>;

struct BoundaryGuess {
  // A gap is a boundary if it has one of these roles, this symbol, or a mark.
  KernelRoles roles = 0;
  std::optional<std::uint32_t> symbol;
  bool uses_marks = false;
  bool is_lookup = false;  // of the symbol

  std::int64_t boundaries = 0;
  std::int64_t first = 0;  // the indices of the first boundary and the last
  std::int64_t last = 0;
  std::int64_t kernels = 0;  // in all boundaries
  RunsByLength runs;         // the whole ones

  std::int64_t length = 0;  // as in Passes; 0 if the guess is wrong
  std::int64_t extra_length = 0;

  void add_run(std::int64_t attentions, bool ends_a_pass) {
    if (runs.size() > most_run_lengths) return;
    ++runs[attentions].count;
    runs[attentions].finished += ends_a_pass ? 1 : 0;
  }

  void add_boundary(const Attentions& attentions, std::int64_t index) {
    if (index == last) return;
    if (boundaries++ == 0) {
      first = index;
    } else {
      add_run(index - last, attentions[index].follows(pass_end_roles));
    }
    last = index;
    kernels += attentions.gap(index).size();
  }

  [[nodiscard]] std::int64_t whole_passes() const { return runs.at(length).count; }

  // Takes `pass` as the length of a pass if that explains the runs of every other length.
  bool try_length(std::int64_t pass, bool trains) {
    const std::int64_t passes = runs.at(pass).count;
    std::int64_t all = 0;
    std::int64_t extra = 0;
    for (const auto& [other, some] : runs) {
      all += other * some.count;
      const bool has_lost_records = pass > longest_layer_cycle && other < pass &&
                                    other >= pass - most_lost_attentions &&
                                    some.count * passes_for_each_damaged <= passes;
      if (other == pass || has_lost_records) continue;
      const bool has_encoder = !symbol && pass > longest_layer_cycle && other > pass && other % pass != 0;
      // One long run and many short ones are rather an encoder and its decodes.
      const bool is_extra =
          (!symbol || is_lookup) && extra == 0 && 2 * other <= pass &&
          (trains || passes > 1 || (other <= longest_layer_cycle && runs.at(pass).end_passes()));
      if (!some.end_passes() || !(has_encoder || is_extra)) return false;
      if (is_extra) extra = other;
    }
    if (pass < 2 || pass > most_layers || fraction(pass * passes, all) < least_share_of_passes) return false;
    length = pass;
    extra_length = extra;
    return true;
  }
};

class PassSearch {
 public:
  PassSearch(const Sequence& sequence, const Attentions& attentions, const Cuts& marked)
      : sequence_(sequence), attentions_(attentions), marked_(marked), checks_(sequence, attentions) {}

  [[nodiscard]] std::optional<Passes> result() const {
    if (std::optional<Passes> passes = confirmed(finest(guesses_by_role()))) return passes;

    std::vector<BoundaryGuess> by_symbol = guesses_by_symbol();
    if (std::optional<Passes> passes = confirmed(best_without_names(by_symbol))) return passes;
    // The capture is one pass, or only the host's marks separate its passes. A lookup may mean otherwise.
    if (std::ranges::any_of(by_symbol, &BoundaryGuess::is_lookup) && marked_.empty()) return std::nullopt;
    BoundaryGuess by_marks = tallied({.roles = pass_end_roles, .uses_marks = true});
    return fits(by_marks) ? confirmed(by_marks) : std::nullopt;
  }

 private:
  template <class Handler>
  void for_each_boundary(const BoundaryGuess& guess, Handler handle) const {
    const auto has_symbol = [&](const Kernel& kernel) { return kernel.symbol == guess.symbol; };
    std::int64_t mark = 0;
    for (std::int64_t index = 1; index < attentions_.size(); ++index) {
      const KernelRange gap = attentions_.gap(index);
      while (guess.uses_marks && mark < marked_.size() && marked_[mark].at < gap.from) ++mark;
      if (attentions_[index].follows(guess.roles) ||
          (guess.uses_marks && mark < marked_.size() && marked_[mark].at <= gap.to) ||
          (guess.symbol && sequence_.first_in(gap, has_symbol) < gap.to))
        handle(index);
    }
  }

  [[nodiscard]] BoundaryGuess tallied(BoundaryGuess guess) const {
    for_each_boundary(guess, [&](std::int64_t index) { guess.add_boundary(attentions_, index); });
    return guess;
  }

  // Sets the guess's lengths, and tells whether its runs are those of a model. The capture may cut its first
  // and its last run, so these count only if the kernels outside them show that they are whole.
  bool fits(BoundaryGuess& guess) const {
    const AttentionRun first{0, guess.boundaries == 0 ? attentions_.size() : guess.first};
    const AttentionRun last{guess.last, attentions_.size() - guess.last};
    bool is_first_whole = attentions_[0].follows(pass_end_roles | set_of(KernelRole::embedding)) ||
                          (guess.is_lookup && checks_.starts_a_pass(first));
    bool is_last_whole = ends_in_sampler_;
    // A run that is longer than all others must be whole, and weaker evidence will do for that.
    const std::int64_t edge = std::max(first.count, last.count);
    if (guess.runs.empty() || edge > guess.runs.begin()->first) {
      if (edge > most_layers || (guess.symbol && !guess.is_lookup)) return false;
      const bool starts_at_mark =
          !marked_.empty() && marked_[0].is_whole && marked_[0].at <= attentions_[0].at;
      const bool ends_at_mark = !marked_.empty() && marked_.back().is_whole;
      is_first_whole |= first.count == edge && (starts_at_mark || checks_.starts_a_pass(first));
      is_last_whole |= last.count == edge && (ends_at_mark || checks_.ends_a_pass(last));
      if (guess.boundaries == 0) is_last_whole &= std::exchange(is_first_whole, false);
      const bool has_whole_edge =
          (is_first_whole && first.count == edge) || (is_last_whole && last.count == edge);
      if (!has_whole_edge) return false;
    }
    if (is_first_whole) guess.add_run(first.count, attentions_[guess.first].follows(pass_end_roles));
    if (is_last_whole) guess.add_run(last.count, ends_in_sampler_);
    return guess.runs.size() <= most_run_lengths && std::ranges::any_of(guess.runs, [&](const auto& runs) {
             return guess.try_length(runs.first, sequence_.has(training_roles));
           });
  }

  // A loss or a backward kernel never runs between two layers. A kernel of any other role may, in some model.
  [[nodiscard]] std::vector<BoundaryGuess> guesses_by_role() const {
    std::vector<KernelRoles> sets{training_roles | set_of(KernelRole::loss)};
    for (const KernelRole role : {KernelRole::send_receive, KernelRole::embedding, KernelRole::sampling}) {
      if (!sequence_.has(set_of(role))) continue;
      for (std::size_t i = 0, count = sets.size(); i < count; ++i) sets.push_back(sets[i] | set_of(role));
    }
    std::vector<BoundaryGuess> guesses;
    for (const KernelRoles roles : std::views::reverse(sets)) {
      BoundaryGuess guess = tallied({.roles = roles});
      if (guess.boundaries > 0 && fits(guess)) guesses.push_back(std::move(guess));
    }
    return guesses;
  }

  // A backward pass has kernels that run once a pass too, so this is only for inference.
  [[nodiscard]] std::vector<BoundaryGuess> guesses_by_symbol() const {
    std::vector<BoundaryGuess> guesses;
    for (std::int64_t index = 1; index < attentions_.size() && !sequence_.has(training_roles); ++index) {
      const KernelRange gap = attentions_.gap(index);
      for (Position at = gap.from; at < gap.to; ++at) {
        const Kernel kernel = sequence_[at];
        if (kernel.symbol >= most_guessed_symbols) continue;
        if (kernel.symbol >= guesses.size()) guesses.resize(kernel.symbol + 1);
        BoundaryGuess& guess = guesses[kernel.symbol];
        guess.symbol = kernel.symbol;
        guess.is_lookup = kernel.is(lookup_roles);
        guess.add_boundary(attentions_, index);
      }
    }
    for (BoundaryGuess& guess : guesses) {
      if (guess.boundaries > 0) fits(guess);
    }
    std::erase_if(guesses, [](const BoundaryGuess& guess) { return guess.length == 0; });
    return guesses;
  }

  // A missed boundary makes a longer run, so the shortest pass is right. A kernel of the first layer gives
  // the same length from the wrong place, but its gaps are smaller than the true boundaries.
  static std::optional<BoundaryGuess> finest(const std::vector<BoundaryGuess>& guesses) {
    if (guesses.empty()) return std::nullopt;
    return *std::ranges::min_element(guesses, {}, [](const BoundaryGuess& guess) {
      return std::tuple(guess.length, !guess.is_lookup, -guess.boundaries,
                        -fraction(guess.kernels, guess.boundaries));
    });
  }

  [[nodiscard]] std::optional<BoundaryGuess> best_without_names(std::vector<BoundaryGuess> guesses) const {
    constexpr std::int64_t passes_beyond_chance = 3;
    std::int64_t shortest_repeated = most_layers;
    std::int64_t longest_repeated = 0;
    for (const BoundaryGuess& guess : guesses) {
      if (guess.whole_passes() == 1) continue;
      shortest_repeated = std::min(shortest_repeated, guess.length);
      longest_repeated = std::max(longest_repeated, guess.length);
    }
    const double mean_gap = fraction(sequence_.size(), attentions_.size());
    std::erase_if(guesses, [&](const BoundaryGuess& guess) {
      const bool repeats = guess.whole_passes() > 1;
      // A kernel of prefills may come every few passes.
      if (guess.length > shortest_repeated && guess.whole_passes() < passes_beyond_chance) return true;
      if (guess.length > longest_layer_cycle)
        return !guess.is_lookup && (!repeats || fraction(guess.kernels, guess.boundaries) <= mean_gap);
      // So few layers may be one cycle of a longer pass.
      return !guess.is_lookup || guess.length < longest_repeated || (!repeats && guess.first != guess.length);
    });
    return finest(guesses);
  }

  [[nodiscard]] std::optional<Passes> confirmed(const std::optional<BoundaryGuess>& guess) const {
    if (!guess) return std::nullopt;
    Passes passes{guess->length, guess->extra_length, LongList<AttentionRun>(sequence_.budget)};
    std::optional<AttentionRun> sample;
    std::int64_t first = 0;
    const auto end_run = [&](std::int64_t end) {
      passes.runs.push_back({first, end - first});
      if (!sample && end - first == passes.length) sample = passes.runs.back();
      first = end;
    };
    for_each_boundary(*guess, end_run);
    end_run(attentions_.size());

    // Between two embeddings, rare kernels belong to special layers. But a diffusion model embeds its text
    // once for many passes.
    const bool trusts_embedding =
        (guess->roles & set_of(KernelRole::embedding)) != 0 && passes.length <= most_usual_layers;
    const KernelRoles boundary_roles =
        set_of(KernelRole::sampling, KernelRole::embedding) | (guess->symbol ? lookup_roles : 0);
    if (!sample || checks_.has_in_few_gaps(*sample, boundary_roles) ||
        (!trusts_embedding && checks_.has_rare_kernels(*sample)) ||
        (!sequence_.has(training_roles) && checks_.misses_a_pass(passes)))
      return std::nullopt;
    // Of two large models that take turns, neither is "the" model.
    const bool has_two_models = passes.extra_length > longest_layer_cycle && !sequence_.has(training_roles);
    passes.has_layers = !has_two_models && checks_.has_one_attention_a_layer(*sample);
    // A kernel of no known meaning is weak evidence, so everything else must agree with it.
    return guess->symbol && !passes.has_layers ? std::nullopt : std::optional(std::move(passes));
  }

  const Sequence& sequence_;
  const Attentions& attentions_;
  const Cuts& marked_;
  PassChecks checks_;
  bool ends_in_sampler_ =  // or in a loss, or a backward kernel
      sequence_.count_in(attentions_.gap(attentions_.size()), is_any(pass_end_roles)) > 0;
};

ForwardPasses passes_by(const Sequence& sequence, const Cuts& marked, KernelRoles roles) {
  ForwardPasses found{Attentions(sequence, {0, sequence.size()}, roles)};
  if (found.attentions.size() >= 2) found.passes = PassSearch(sequence, found.attentions, marked).result();
  return found;
}

bool knows_layers(const ForwardPasses& found) { return found.passes && found.passes->has_layers; }

}  // namespace

ForwardPasses find_passes(const Sequence& sequence, const Cuts& marked) {
  const KernelRoles known = set_of(KernelRole::attention);
  const KernelRoles unknown = set_of(KernelRole::maybe_attention);
  ForwardPasses found =
      passes_by(sequence, marked, sequence.has(known) ? known : set_of(KernelRole::softmax));
  if (knows_layers(found) || !sequence.has(unknown)) return found;
  // A name that only sounds like an attention counts if it completes the layers. In training, an attention
  // also has a backward kernel.
  const KernelRoles backward = set_of(KernelRole::backward);
  if (sequence.has(backward) && Attentions(sequence, {0, sequence.size()}, backward).empty()) return found;
  ForwardPasses wider = passes_by(sequence, marked, known | unknown);
  return knows_layers(wider) ? std::move(wider) : std::move(found);
}

}  // namespace ada::structure
