#include "pipeline/batch/scratch_store.hpp"

#include <streambuf>
#include <utility>

#include "core/model/error.hpp"

namespace ada::batch {

class ScratchStore::Writer : public Draft {
 public:
  Writer(ScratchStore& store, std::string id) : store_(store), id_(std::move(id)) {}

  void write(std::string_view bytes) override {
    const std::scoped_lock lock(store_.mutex_);
    if (store_.failure_) return;
    const std::uint64_t first = store_.blocks_.size();
    try {
      for (Block block{}; !bytes.empty(); bytes.remove_prefix(block.size)) {
        block.size = static_cast<std::uint32_t>(bytes.copy(block.bytes.data(), block.bytes.size()));
        store_.blocks_.push_back(block);
      }
    } catch (const Error&) {
      store_.failure_ = std::current_exception();
    }
    pieces_.emplace_back(first, store_.blocks_.size());
  }

  void depend_on(const std::filesystem::path& /*report*/) override {}

  void commit() override {
    const std::scoped_lock lock(store_.mutex_);
    store_.records_[id_] = std::move(pieces_);
  }

 private:
  ScratchStore& store_;
  std::string id_;
  Pieces pieces_;
};

class ScratchStore::Reader : public std::streambuf {
 public:
  Reader(const ScratchStore& store, const Pieces& pieces)
      : store_(store), rest_(pieces.rbegin(), pieces.rend()) {}

 protected:
  int_type underflow() override {
    while (!rest_.empty() && rest_.back().first == rest_.back().second) rest_.pop_back();
    if (rest_.empty()) return traits_type::eof();
    const std::scoped_lock lock(store_.mutex_);
    block_ = store_.blocks_[rest_.back().first++];
    setg(block_.bytes.data(), block_.bytes.data(), block_.bytes.data() + block_.size);
    return traits_type::to_int_type(block_.bytes.front());
  }

 private:
  const ScratchStore& store_;
  Pieces rest_;  // the next is last
  Block block_{};
};

std::unique_ptr<Store::Draft> ScratchStore::begin_record(const std::string& id) {
  return std::make_unique<Writer>(*this, id);
}

std::unique_ptr<std::streambuf> ScratchStore::open_record(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  const auto found = records_.find(id);
  return found == records_.end() ? nullptr : std::make_unique<Reader>(*this, found->second);
}

std::size_t ScratchStore::count_records() const {
  const std::scoped_lock lock(mutex_);
  return records_.size();
}

}  // namespace ada::batch
