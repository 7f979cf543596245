#include "core/model/shared_names.hpp"

#include "core/text/hash.hpp"

namespace ada {

SharedNames::SharedNames() : current_(nullptr) { current_ = &tables_.emplace_back(1024); }

[[gnu::noinline]] SharedNames::Id SharedNames::add(std::string_view text, std::uint64_t hash) {
  const std::scoped_lock lock(adding_);
  if (const Id id = find(text, hash); id != absent) return id;

  if (entries_.size() * 2 >= tables_.back().size()) {
    Slots& larger = tables_.emplace_back(tables_.back().size() * 2);
    for (const char* entry : entries_) place(larger, entry, hash_of(text_of(entry)));
    current_.store(&larger, std::memory_order_release);
  }
  const Head head{static_cast<Id>(entries_.size()), static_cast<std::uint32_t>(text.size())};
  char* entry = arena_.allocate(sizeof head + text.size());
  std::memcpy(entry, &head, sizeof head);
  text.copy(entry + sizeof head, text.size());
  entries_.push_back(entry);
  place(tables_.back(), entry, hash);
  return head.id;
}

std::string_view SharedNames::text(Id id) const {
  const std::scoped_lock lock(adding_);
  return text_of(entries_[id]);
}

std::size_t SharedNames::bytes() const {
  const std::scoped_lock lock(adding_);
  return arena_.size();
}

void SharedNames::place(Slots& slots, const char* entry, std::uint64_t hash) {
  const std::size_t mask = slots.size() - 1;
  while (slots[hash & mask].load(std::memory_order_relaxed) != nullptr) ++hash;
  slots[hash & mask].store(entry, std::memory_order_release);
}

}  // namespace ada
