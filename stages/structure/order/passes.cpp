#include "stages/structure/order/passes.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "stages/structure/order/pass_checks.hpp"

namespace ada::structure {
namespace {

constexpr Landmarks sampling_landmark = set_of(Landmark::sampling);
// These never run between two layers of a forward pass. Any other kernel may, in some model.
constexpr Landmarks certain_seams = closings & ~sampling_landmark;
constexpr std::uint32_t most_tallied_symbols = 4096;

// A guess at what tells the gap between two passes, a seam, from the gap between two layers.
struct SeamGuess {
  Landmarks landmarks = 0;
  std::optional<std::uint32_t> symbol;
  bool uses_marks = false;
  bool has_landmark = true;  // a symbol may be known only by running once a pass
  RunTally tally;
  std::int64_t kernels = 0;  // in its seams
  RunLengths lengths;
};

class PassSearch {
 public:
  PassSearch(const Sequence& sequence, const Attentions& attentions, const Cuts& marked)
      : sequence_(sequence), attentions_(attentions), marked_(marked), trains_(sequence.has(of_training)) {}

  std::optional<Passes> result() {
    tally_guesses();
    const std::optional<SeamGuess> guess = best_guess();
    if (!guess) return std::nullopt;
    Passes passes{.lengths = guess->lengths, .runs = LongList<Run>(sequence_.budget)};
    std::int64_t first = 0;
    for_each_seam(*guess, [&](std::int64_t seam) {
      passes.runs.push_back({first, seam - first});
      first = seam;
    });
    passes.runs.push_back({first, attentions_.size() - first});

    std::int64_t sample = 0;
    while (passes.runs[sample].count != passes.lengths.layers) ++sample;
    if (guess->uses_marks && hides_a_seam(sequence_, attentions_, passes.runs[sample])) return std::nullopt;
    if (has_foreign_edge(sequence_, attentions_, passes.runs[sample]) ||
        (!trains_ && lies_mostly_outside(sequence_, attentions_, passes.runs)))
      return std::nullopt;
    if (has_one_attention_a_layer(attentions_, passes.runs[sample])) passes.layers = passes.lengths.layers;
    return passes;
  }

 private:
  template <class Handler>
  void for_each_seam(const SeamGuess& guess, Handler handle) const {
    const auto has_symbol = [&](const Kernel& kernel) { return kernel.symbol == guess.symbol; };
    std::int64_t mark = 0;
    for (std::int64_t index = 1; index < attentions_.size(); ++index) {
      const Stretch gap = attentions_.gap(index);
      while (guess.uses_marks && mark < marked_.size() && marked_[mark].at < gap.from) ++mark;
      if ((attentions_[index].landmarks & guess.landmarks) != 0 ||
          (guess.uses_marks && mark < marked_.size() && marked_[mark].at <= gap.to) ||
          (guess.symbol && sequence_.first_in(gap, has_symbol) < gap.to))
        handle(index);
    }
  }

  [[nodiscard]] bool is_sampled(std::int64_t index) const {
    return (attentions_[index].landmarks & sampling_landmark) != 0;
  }

  [[nodiscard]] SeamGuess tallied(SeamGuess guess) const {
    for_each_seam(guess, [&](std::int64_t index) { guess.tally.add_seam(index, is_sampled(index)); });
    return guess;
  }

  void tally_guesses() {
    std::vector<Landmarks> sets{certain_seams};
    for (const Landmarks more : {sampling_landmark, set_of(Landmark::embedding), set_of(Landmark::lookup),
                                 set_of(Landmark::handover)}) {
      if (!sequence_.has(more)) continue;
      for (std::size_t i = sets.size(); i-- > 0;) sets.push_back(sets[i] | more);
    }
    for (const Landmarks set : sets) guesses_.push_back(tallied({.landmarks = set}));
    sampling_ = tallied({.landmarks = sampling_landmark}).tally;
    lookups_ = tallied({.landmarks = lookups}).tally;
    if (!sequence_.has(certain_seams)) tally_symbols();
  }

  void tally_symbols() {
    std::vector<SeamGuess> by_symbol;
    for (std::int64_t index = 1; index < attentions_.size(); ++index) {
      const Stretch gap = attentions_.gap(index);
      const bool samples = is_sampled(index);
      for (Position at = gap.from; at < gap.to; ++at) {
        const Kernel kernel = sequence_[at];
        if (kernel.symbol >= most_tallied_symbols) continue;
        if (kernel.symbol >= by_symbol.size()) by_symbol.resize(kernel.symbol + 1);
        SeamGuess& guess = by_symbol[kernel.symbol];
        if (guess.tally.last_seam() == index) continue;
        guess.symbol = kernel.symbol;
        guess.has_landmark = kernel.is(lookups | sampling_landmark);
        guess.kernels += gap.size();
        guess.tally.add_seam(index, samples);
      }
    }
    std::erase_if(by_symbol, [](const SeamGuess& guess) { return !guess.symbol; });
    guesses_.insert(guesses_.end(), by_symbol.begin(), by_symbol.end());
  }

  // Fills in its lengths, and tells whether they are a model's.
  bool holds(SeamGuess& guess) const {
    const RunTally& tally = guess.tally;
    if (!trains_ && !sampling_.cuts_every_layer() && tally.sampled_seams() < sampling_.seams()) return false;
    const std::int64_t all = attentions_.size();
    const Run first{0, tally.seams() == 0 ? all : tally.first_seam()};
    const Run last{tally.last_seam(), all - tally.last_seam()};
    const auto needs_proof = [&](const Run& edge) {
      return !guess.symbol && edge.count > tally.longest_inner_run() && edge.count <= RunLengths::most_layers;
    };
    const bool is_marked = !marked_.empty();
    const std::optional<RunLengths> lengths = tally.lengths(
        {.attentions = all,
         .trains = trains_,
         .starts_whole = (is_marked && marked_[0].is_whole && marked_[0].at <= attentions_[0].at) ||
                         (needs_proof(first) && starts_a_pass(sequence_, attentions_, first)),
         .ends_whole = (is_marked && marked_.back().is_whole) ||
                       (needs_proof(last) && ends_a_pass(sequence_, attentions_, last))});
    if (lengths) guess.lengths = *lengths;
    return lengths.has_value();
  }

  // A seam that is missed makes a longer run, so of guesses that are equally good the finest is right. Of
  // equally fine ones, a kernel that only the first layer has would be out of step, but its gaps are shorter.
  template <class Test>
  [[nodiscard]] const SeamGuess* finest(Test test) const {
    const auto rank = [](const SeamGuess& guess) {
      const std::int64_t seams = guess.tally.seams();
      return std::tuple(guess.lengths.layers, -seams,
                        guess.has_landmark ? 0 : -fraction(guess.kernels, seams));
    };
    const SeamGuess* best = nullptr;
    for (const SeamGuess& guess : guesses_) {
      if (guess.tally.seams() > 0 && test(guess) && (best == nullptr || rank(guess) < rank(*best)))
        best = &guess;
    }
    return best;
  }

  // Whether nothing but the end of a pass can be meant.
  [[nodiscard]] bool is_borne_out(const SeamGuess& guess) const {
    const bool takes_any_lookup = (guess.landmarks & set_of(Landmark::lookup)) != 0;
    if (trains_) return !takes_any_lookup;
    // A draft model's samplers could outnumber the lookups within a pass.
    const bool has_short_runs = guess.lengths.layers < RunLengths::many_layers / 2;
    if (has_short_runs && guess.tally.sampled_seams() < guess.tally.seams() &&
        (takes_any_lookup || guess.symbol))
      return false;
    const bool samples =
        !sampling_.cuts_every_layer() && 2 * guess.tally.sampled_seams() > guess.tally.seams();
    const Landmarks certain = certain_seams | set_of(Landmark::embedding);
    return samples ? guess.has_landmark : !guess.symbol && (guess.landmarks & ~certain) == 0;
  }

  // With no sampler to go by, any lookup may be the embedding, or be one that every few layers have. In that
  // case only some of the seams would hold an LM head.
  [[nodiscard]] bool is_plausible(const SeamGuess& guess) const {
    if (guess.tally.seams() < lookups_.seams()) return false;
    if (guess.lengths.layers >= RunLengths::many_layers) return true;
    std::optional<std::int32_t> matmuls;
    bool are_alike = guess.lengths.others == 0;
    for_each_seam(guess, [&](std::int64_t index) {
      are_alike &= matmuls.value_or(attentions_[index].matmuls) == attentions_[index].matmuls;
      matmuls = attentions_[index].matmuls;
    });
    return are_alike;
  }

  std::optional<SeamGuess> best_guess() {
    std::erase_if(guesses_, [this](SeamGuess& guess) { return !holds(guess); });
    const auto is_long = [](const SeamGuess& guess) {
      return guess.lengths.layers >= RunLengths::many_layers;
    };
    const SeamGuess* long_named =
        finest([&](const SeamGuess& guess) { return guess.has_landmark && is_long(guess); });

    if (const SeamGuess* sure = finest([this](const SeamGuess& guess) { return is_borne_out(guess); })) {
      const std::int64_t layers = sure->lengths.layers;
      // Only a draft model's sampler may be known, and then its first pass seems to be the end of the
      // model's.
      const SeamGuess* finer = finest([&](const SeamGuess& guess) {
        return guess.has_landmark && guess.lengths.others > 0 &&
               guess.lengths.layers + guess.lengths.others == layers;
      });
      if (!trains_ && finer != nullptr && is_long(*finer)) return *finer;
      // Lookups within the pass: either every few layers have one, or not every pass is sampled.
      const bool is_in_doubt = long_named != nullptr && 2 * long_named->lengths.layers <= layers;
      return is_in_doubt ? std::nullopt : std::optional(*sure);
    }

    const SeamGuess* named = finest([](const SeamGuess& guess) { return guess.has_landmark; });
    const SeamGuess* plain = finest([&](const SeamGuess& guess) {
      return !guess.has_landmark && is_long(guess) && guess.lengths.others == 0 &&
             guess.lengths.whole_passes > 1 &&
             fraction(guess.kernels, guess.tally.seams()) > fraction(sequence_.size(), attentions_.size());
    });
    if (named != nullptr && is_plausible(*named) &&
        (is_long(*named) || (long_named == nullptr && plain == nullptr)))
      return *named;
    if (named == nullptr && plain != nullptr && is_plausible(*plain)) return *plain;
    if (marked_.empty() && (named != nullptr || plain != nullptr)) return std::nullopt;

    // Nothing in the kernels parts two passes: the marks do, or there is only one.
    SeamGuess last_resort = tallied({.landmarks = certain_seams | sampling_landmark, .uses_marks = true});
    return holds(last_resort) ? std::optional(last_resort) : std::nullopt;
  }

  const Sequence& sequence_;
  const Attentions& attentions_;
  const Cuts& marked_;
  bool trains_;
  RunTally sampling_;
  RunTally lookups_;
  std::vector<SeamGuess> guesses_;
};

}  // namespace

std::optional<Passes> find_passes(const Sequence& sequence, const Attentions& attentions,
                                  const Cuts& marked) {
  if (attentions.size() < 2) return std::nullopt;
  return PassSearch(sequence, attentions, marked).result();
}

}  // namespace ada::structure
