#include "sinks/batch/state.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>

#include "core/model/limits.hpp"
#include "sinks/batch/fields.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada::batch {
namespace {

using protobuf::Writer;

// The order of the numbers in a packed field. Phases follow those of a load, and buckets those of an op.
constexpr std::array load_numbers{&Load::spans, &Load::problems, &Load::wall,
                                  &Load::busy,  &Load::waiting,  &Load::idle};
constexpr std::array<std::int64_t Calls::*, 7> op_numbers{
    &Calls::count, &Calls::total, &Calls::self, &Calls::min, &Calls::max, &Calls::first, &Calls::first_self};

// A recording of version 1 does not name its phases.
constexpr std::array<std::string_view, 10> phases_of_version_1{
    "compile", "shape", "tiling", "memory", "launch", "copy", "wait", "other", "compute", "communication"};

std::string encode_message(const auto& message) {
  std::string bytes;
  Writer writer(bytes);
  visit_fields(message, FieldWriter(writer));
  return bytes;
}

template <class Message>
Message decode_message(std::string_view payload) {
  Message message;
  FieldReader::read_message(payload, message);
  return message;
}

// A phase that only a later release knows is `other`.
Phase phase_named(std::string_view name) {
  const auto* found = std::ranges::find(phase_names, name);
  return found == phase_names.end() ? Phase::other : static_cast<Phase>(found - phase_names.begin());
}

void add_load(Writer& message, const Load& load) {
  Writer numbers(message, recording_field::load);
  for (const auto number : load_numbers) numbers.add_element(load.*number);
  for (const Nanos time : load.phases) numbers.add_element(time);
}

void decode_load(PackedNumbers numbers, std::vector<Phase>& phases, Load& load) {
  if (phases.empty()) std::ranges::transform(phases_of_version_1, std::back_inserter(phases), phase_named);
  for (const auto number : load_numbers) load.*number = numbers.next();
  for (const Phase phase : phases)
    load.phases[index_of(phase)] = saturating_add(load.phases[index_of(phase)], numbers.next());
}

void add_op(Writer& message, const Catalog& catalog, const OpTotals& totals, const Sketch& durations) {
  Writer numbers(message, recording_field::op);
  numbers.add_element(totals.owner);
  numbers.add_element(std::ssize(catalog.ops) + totals.event);
  numbers.add_element(static_cast<std::int64_t>(catalog.traits(totals.event).phase));
  numbers.add_element(is_ranked(catalog, totals.event) ? 1 : 0);
  for (const auto number : op_numbers) numbers.add_element(totals.*number);
  for (std::int64_t previous = 0; const Sketch::Bucket bucket : durations.buckets()) {
    const auto number = static_cast<std::int64_t>(bucket.number);
    numbers.add_element(number - std::exchange(previous, number));
    numbers.add_element(static_cast<std::int64_t>(bucket.count));
  }
}

void decode_op(PackedNumbers numbers, std::span<const Phase> phases, OpList& list) {
  OpList::Op& op = list.ops.emplace_back();
  op.owner = numbers.next_index(list.names.size());
  op.event = numbers.next_index(list.names.size());
  op.phase = phases[numbers.next_index(phases.size())];
  op.is_ranked = numbers.next(0, 1) == 1;
  for (const auto number : op_numbers) op.*number = numbers.next();
  within(op.count, 1, forever);
  within(op.first, op.min, std::min(op.max, op.total));
  for (std::size_t bucket = 0; !numbers.empty();) {
    constexpr std::uint64_t count_mask = (std::uint64_t{1} << 48) - 1;
    bucket += numbers.next_index(Sketch::bucket_count - bucket);
    list.buckets.push_back(
        {bucket & 0xFFFF, static_cast<std::uint64_t>(numbers.next(1, op.count)) & count_mask});
  }
  op.buckets_end = list.buckets.size();
}

// Few ops have an end. Each is stored as its index and its end, minus those of the previous one.
void add_ends(Writer& message, const CollectiveBatch& batch) {
  Writer numbers(message, collectives_field::ends);
  std::size_t previous_index = 0;
  std::uint64_t previous_end = 0;
  for (std::size_t index = 0; index < batch.ops.size(); ++index) {
    if (batch.ops[index].end == CollectiveBatch::unknown) continue;
    const auto end = static_cast<std::uint64_t>(batch.ops[index].end);
    numbers.add_element(index - std::exchange(previous_index, index));
    numbers.add_element(end - std::exchange(previous_end, end));
  }
}

void decode_ends(PackedNumbers numbers, CollectiveBatch& batch) {
  std::uint64_t end = 0;
  for (std::size_t index = 0; !numbers.empty();) {
    index += numbers.next_index(batch.ops.size() - index);
    end += numbers.next_element();  // this wraps around for an earlier end
    batch.ops[index].end = within(static_cast<Nanos>(end), 0, forever);
  }
}

}  // namespace

std::string encode(const Manifest& manifest) { return encode_message(manifest); }
Manifest decode_manifest(std::string_view payload) { return decode_message<Manifest>(payload); }

std::string encode(const Head& head) { return encode_message(head); }
Head decode_head(std::string_view payload) { return decode_message<Head>(payload); }

std::string encode(const RecordingFacts& facts, const Profile& profile, const Amounts& kernels) {
  std::string bytes = encode_message(facts);
  Writer message(bytes);
  FieldWriter{message}(recording_field::phase, phase_names);
  add_load(message, facts.load);
  if (!kernels.empty()) {
    Writer list(message, recording_field::kernels);
    FieldWriter{list}(1, kernels);
  }
  for (const Names* names : {&profile.catalog->ops, &profile.catalog->events()}) {
    for (NameId id = 0; id < names->size(); ++id) message.add_bytes(recording_field::name, (*names)[id]);
  }

  std::vector<std::size_t> order(profile.ops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return profile.ops[i].first_index; });
  const Sketch none;
  for (const std::size_t i : order)
    add_op(message, *profile.catalog, profile.ops[i], profile.sketches.empty() ? none : profile.sketches[i]);
  return bytes;
}

StoredRecording decode_recording(std::string_view payload) {
  StoredRecording recording;
  recording.payload = payload;
  FieldReader::for_each(payload, [&](const FieldReader& field) {
    visit_fields(recording, field);
    if (field.number() == recording_field::phase) recording.phases.push_back(phase_named(field.bytes()));
    if (field.number() == recording_field::load)
      decode_load(PackedNumbers(field.bytes()), recording.phases, recording.load);
  });
  return recording;
}

[[gnu::flatten]] OpList StoredRecording::ops() const {
  OpList list;
  FieldReader::for_each(payload, [&](const FieldReader& field) {
    if (field.number() == recording_field::op) decode_op(PackedNumbers(field.bytes()), phases, list);
    if (field.number() == recording_field::name) {
      limits::name_length.check(field.bytes().size());
      list.names.push_back(field.bytes());
    }
  });
  return list;
}

Amounts StoredRecording::kernels() const {
  std::vector<std::pair<RowKey, Amount>> stored;
  FieldReader::for_each(payload, [&](const FieldReader& list) {
    if (list.number() == recording_field::kernels)
      FieldReader::for_each(list.bytes(), [&](const FieldReader& field) { field(1, stored); });
  });
  Amounts kernels;
  for (const auto& [key, amount] : stored) kernels[key].add(amount);
  if (!kernels.empty()) return kernels;
  const OpList list = ops();
  for (const OpList::Op& op : list.ops) {
    if (op.is_kernel()) kernels[{valid_utf8(list.names[op.owner]), ""}].add({op.count, op.total});
  }
  return kernels;
}

std::string encode(const CollectiveBatch& batch) {
  std::string bytes;
  Writer message(bytes);
  FieldWriter{message}(collectives_field::series, batch.series);
  {
    Writer numbers(message, collectives_field::ops);
    for (const CollectiveBatch::Op& op : batch.ops) {
      numbers.add_element(op.series);
      for (const std::int64_t number : {op.serial, op.duration, op.wait, std::int64_t{op.waited_for} + 1})
        numbers.add_element(number);
    }
  }
  add_ends(message, batch);
  return bytes;
}

CollectiveBatch decode_collectives(std::string_view payload) {
  CollectiveBatch batch;
  FieldReader::for_each(payload, [&](const FieldReader& field) {
    field(collectives_field::series, batch.series);
    if (field.number() == collectives_field::ends) decode_ends(PackedNumbers(field.bytes()), batch);
    if (field.number() != collectives_field::ops) return;
    for (PackedNumbers numbers(field.bytes()); !numbers.empty();) {
      batch.ops.push_back(
          {.series = numbers.next_index(batch.series.size()),
           .serial = numbers.next(),
           .duration = numbers.next(),
           .wait = numbers.next(),
           .waited_for = static_cast<std::int32_t>(numbers.next(0, std::int64_t{1} << 31) - 1)});
    }
  });
  return batch;
}

bool holds_collectives(std::string_view payload) {
  try {
    const std::optional<protobuf::Field> first = protobuf::Reader(payload).next_field();
    return first && first->number == collectives_field::series;
  } catch (const protobuf::Malformed& error) {
    refuse_corrupt(error.what());
  }
}

}  // namespace ada::batch
