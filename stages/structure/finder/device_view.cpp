#include "stages/structure/finder/device_view.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "stages/structure/operands.hpp"

namespace ada::structure {
namespace {

// A row for each token of a vocabulary. A table of rotary angles is as long, but narrow.
bool may_be_an_embedding(const Tensor& table) {
  constexpr std::int64_t narrowest = 512;
  return table.dims.size() == 2 && table.dims[1] >= narrowest && table.dims[0] > table.dims[1];
}

// The rows that a kernel works on, and its weight. Either may be unknown.
struct Factors {
  std::int64_t rows = 0;
  Tensor weight;
};

Factors factors_of(const TaskIndex& index, std::uint32_t signature, KernelClass kernel) {
  const bool multiplies = kernel.family == Family::matmul;
  if (!multiplies && kernel.role != KernelRole::lookup && kernel.role != KernelRole::sampling) return {};
  Operands operands(index.work_of(signature));
  if (multiplies)
    return operands.rows() > 0 ? Factors{operands.rows(), std::move(operands.inputs[1])} : Factors();
  if (operands.inputs.empty()) return {};
  Tensor& first = operands.inputs.front();
  if (kernel.role == KernelRole::lookup) return {0, may_be_an_embedding(first) ? std::move(first) : Tensor()};
  return {.rows =
              first.dims.size() < 2 ? 0 : static_cast<std::int64_t>(first.elements()) / first.dims.back()};
}

}  // namespace

DeviceView::DeviceView(const TaskIndex& its_index, const TaskList& tasks)
    : index(its_index), tasks_(tasks), device_(tasks.busiest_device()), counts_(index.work_places(device_)) {
  describe_signatures();
}

TaskRange DeviceView::during(Nanos from, Nanos to) const {
  return {tasks_.first_from(from), tasks_.first_from(to)};
}

void DeviceView::describe_signatures() {
  // A matmul's type changes with the batch, but its weight does not.
  std::map<std::pair<NameId, std::vector<std::int64_t>>, std::uint32_t> symbols;
  double largest_table = 0;
  signatures.reserve(index.signatures.size());
  for (std::uint32_t signature = 0; signature < index.signatures.size(); ++signature) {
    const NameId type = type_id_of(signature);
    const KernelClass kernel = class_of(type_of(signature));
    const auto [rows, weight] = factors_of(index, signature, kernel);
    const bool is_known_by_weight = kernel.family == Family::matmul && rows > 0;
    const auto [symbol, is_new] = symbols.try_emplace({is_known_by_weight ? no_name : type, weight.dims},
                                                      static_cast<std::uint32_t>(symbols.size()));
    if (is_new) weights_.push_back(weight.dims.empty() ? 0 : weight.elements());
    signatures.push_back({kernel, symbol->second, rows});
    if (kernel.role == KernelRole::lookup) largest_table = std::max(largest_table, weights_[symbol->second]);
  }
  for (SignatureFacts& facts : signatures) {
    if (facts.role == KernelRole::lookup && largest_table > 0 && weight_of(facts) == largest_table)
      facts.role = KernelRole::embedding;
  }
}

std::vector<bool> DeviceView::side_streams() const {
  // The search can end once every stream has shown a matmul or has run its last kernel.
  std::map<TrackId, std::int64_t> undecided;  // with the last task of each
  for_each_place([&](PlaceId place, const TaskList::OfPlace& tasks) {
    if (index.places[place].role != TaskRole::computing) return;
    std::int64_t& last = undecided[index.catalog->places[place].track];
    last = std::max(last, tasks.last);
  });
  std::vector<bool> is_side_stream(index.catalog->tracks.size(), true);
  for (std::int64_t at = 0; at < all().to && !undecided.empty(); ++at) {
    const DeviceTask task = (*this)[at];
    if (!counts_[task.place] || !computes(task) || !is_side_stream[track_of(task)]) continue;
    const Family family = family_of(task);
    if (family == Family::matmul || family == Family::attention) is_side_stream[track_of(task)] = false;
    if (!is_side_stream[track_of(task)] || at == undecided.at(track_of(task)))
      undecided.erase(track_of(task));
  }
  // Without a model, every stream counts.
  if (std::ranges::count(is_side_stream, false) == 0) is_side_stream.flip();
  return is_side_stream;
}

Sequence DeviceView::sequence(const Budget& budget) const {
  const std::vector<bool> is_side_stream = side_streams();
  Sequence sequence(budget);
  Nanos busy_until = forever;
  Nanos idle = 0;
  for_each(all(), [&](const DeviceTask& task, std::int64_t at) {
    idle = std::max(idle, task.start - busy_until);
    busy_until = busy_until == forever ? task.end : std::max(busy_until, task.end);
    const SignatureFacts& facts = signatures[task.signature];
    const bool belongs =
        computes(task) ? !is_side_stream[track_of(task)] : facts.role == KernelRole::send_receive;
    if (!belongs) return;
    sequence.push_back(
        {at, idle, facts.symbol, static_cast<std::uint16_t>(track_of(task)), facts.family, facts.role});
    idle = 0;
  });
  return sequence;
}

}  // namespace ada::structure
