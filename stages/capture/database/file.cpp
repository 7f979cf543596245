#include "stages/capture/database/file.hpp"

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <utility>

#include "core/model/error.hpp"

namespace ada::capture {
namespace {

constexpr const char* database_name = "database";

std::int64_t length_of(const File& file) {
  struct stat status{};
  return ::fstat(file.descriptor(), &status) == 0 ? status.st_size : 0;
}

// 0 beyond the file's end.
std::int64_t header_field(const File& file, off_t offset) {
  std::array<unsigned char, 4> bytes{};
  const bool is_there = ::pread(file.descriptor(), bytes.data(), bytes.size(), offset) == std::ssize(bytes);
  return is_there ? boost::endian::load_big_u32(bytes.data()) : 0;
}

bool has_whole_frames(const File& log) {
  constexpr std::int64_t log_header = 32;
  constexpr std::int64_t frame_header = 24;
  const std::int64_t page = header_field(log, 8);
  return length_of(log) >= log_header && (length_of(log) - log_header) % (frame_header + page) == 0;
}

}  // namespace

struct DatabaseFile::Callbacks {
  struct OpenFile : sqlite3_file {
    std::shared_ptr<const File> file;
  };

  static const File& file_of(sqlite3_file* handle) { return *static_cast<OpenFile*>(handle)->file; }
  static const DatabaseFile& owner_of(sqlite3_vfs* system) {
    return *static_cast<const DatabaseFile*>(system->pAppData);
  }

  static int read(sqlite3_file* handle, void* bytes, int size, sqlite3_int64 offset) {
    std::span rest(static_cast<char*>(bytes), static_cast<std::size_t>(size));
    while (!rest.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          ::pread(file_of(handle).descriptor(), rest.data(), rest.size(), offset + size - std::ssize(rest)));
      if (count < 0) return SQLITE_IOERR_READ;
      if (count == 0) break;
      rest = rest.subspan(static_cast<std::size_t>(count));
    }
    std::ranges::fill(rest, 0);
    return rest.empty() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  }

  static int write(sqlite3_file* handle, const void* bytes, int size, sqlite3_int64 offset) {
    const auto count = static_cast<std::size_t>(size);
    return ::pwrite(file_of(handle).descriptor(), bytes, count, offset) == size ? SQLITE_OK : SQLITE_FULL;
  }

  static int truncate(sqlite3_file* handle, sqlite3_int64 size) {
    return ::ftruncate(file_of(handle).descriptor(), size) == 0 ? SQLITE_OK : SQLITE_FULL;
  }

  static int measure(sqlite3_file* handle, sqlite3_int64* size) {
    *size = length_of(file_of(handle));
    return SQLITE_OK;
  }

  static int close(sqlite3_file* handle) {
    std::destroy_at(static_cast<OpenFile*>(handle));
    return SQLITE_OK;
  }

  static int do_nothing(sqlite3_file* /*handle*/, int /*level*/) { return SQLITE_OK; }

  static int is_reserved(sqlite3_file* /*handle*/, int* answer) {
    *answer = 0;
    return SQLITE_OK;
  }

  static int open(sqlite3_vfs* system, const char* name, sqlite3_file* handle, int flags, int* given_flags) {
    static constexpr sqlite3_io_methods methods{
        .iVersion = 1,
        .xClose = close,
        .xRead = read,
        .xWrite = write,
        .xTruncate = truncate,
        .xSync = do_nothing,
        .xFileSize = measure,
        .xLock = do_nothing,
        .xUnlock = do_nothing,
        .xCheckReservedLock = is_reserved,
        .xFileControl = [](sqlite3_file* /*handle*/, int /*request*/,
                           void* /*data*/) { return SQLITE_NOTFOUND; },
        .xSectorSize = [](sqlite3_file* /*handle*/) { return 512; },
        .xDeviceCharacteristics = [](sqlite3_file* /*handle*/) { return 0; }};
    const DatabaseFile& owner = owner_of(system);
    handle->pMethods = nullptr;
    if (given_flags != nullptr) *given_flags = flags;
    try {
      const auto known = owner.files_.find(std::string_view(name == nullptr ? "" : name));
      new (handle) OpenFile{{&methods},
                            known != owner.files_.end()
                                ? known->second
                                : std::make_shared<const File>(File::temporary(owner.temp_dir_))};
      return SQLITE_OK;
    } catch (const std::exception&) {
      return SQLITE_CANTOPEN;
    }
  }

  static int exists(sqlite3_vfs* system, const char* name, int /*kind*/, int* answer) {
    *answer = owner_of(system).files_.contains(std::string_view(name)) ? 1 : 0;
    return SQLITE_OK;
  }

  static int keep_name(sqlite3_vfs* /*system*/, const char* name, int room, char* full_name) {
    *fmt::format_to_n(full_name, static_cast<std::size_t>(room - 1), "{}", name).out = '\0';
    return SQLITE_OK;
  }
};

DatabaseFile::DatabaseFile(File database, std::filesystem::path temp_dir)
    : files_{{database_name, std::make_shared<const File>(std::move(database))}},
      temp_dir_(std::move(temp_dir)),
      system_name_(fmt::format("{}", fmt::ptr(this))),
      system_(std::make_unique<sqlite3_vfs>()) {
  // Not the default's whole struct: another thread may be changing its link to the next.
  const sqlite3_vfs& usual = *sqlite3_vfs_find(nullptr);
  *system_ = {
      .iVersion = 1,
      .szOsFile = sizeof(Callbacks::OpenFile),
      .mxPathname = usual.mxPathname,
      .zName = system_name_.c_str(),
      .pAppData = this,
      .xOpen = Callbacks::open,
      .xDelete = [](sqlite3_vfs* /*system*/, const char* /*name*/, int /*syncs*/) { return SQLITE_OK; },
      .xAccess = Callbacks::exists,
      .xFullPathname = Callbacks::keep_name,
      .xRandomness = usual.xRandomness,
      .xSleep = usual.xSleep,
      .xCurrentTime = usual.xCurrentTime};
  sqlite3_vfs_register(system_.get(), 0);
}

DatabaseFile::~DatabaseFile() { sqlite3_vfs_unregister(system_.get()); }

void DatabaseFile::recover(std::optional<File> journal, std::optional<File> log) {
  has_bad_journal_ = log && !has_whole_frames(*log);
  const auto add = [this](std::optional<File>& file, std::string_view ending) {
    if (file)
      files_[fmt::format("{}{}", database_name, ending)] = std::make_shared<const File>(std::move(*file));
  };
  add(journal, "-journal");
  add(log, "-wal");
  // With an exclusive lock, a log needs no shared memory. The first read rolls a journal back.
  const int status = sqlite3_exec(open(database_name, SQLITE_OPEN_READWRITE).get(),
                                  "pragma locking_mode = exclusive; pragma writable_schema = on; "
                                  "pragma schema_version; pragma wal_checkpoint",
                                  nullptr, nullptr, nullptr);
  check_temporary_files(status);
  has_bad_journal_ = has_bad_journal_ || status != SQLITE_OK;
  std::erase_if(files_, [](const auto& named) { return named.first != database_name; });
}

DatabaseFile::Connection DatabaseFile::connect() const {
  return open(fmt::format("file:{}?immutable=1", database_name).c_str(), SQLITE_OPEN_READONLY);
}

bool DatabaseFile::is_cut() const {
  const File& file = *files_.at(database_name);
  const std::int64_t written_page = header_field(file, 16) >> 16;
  const std::int64_t page = written_page == 1 ? 1 << 16 : written_page;
  const bool counts_pages = header_field(file, 24) == header_field(file, 92);
  return has_bad_journal_ || (counts_pages && header_field(file, 28) * page > length_of(file));
}

void DatabaseFile::check_temporary_files(int status) const {
  if (status != SQLITE_FULL && status != SQLITE_CANTOPEN) return;
  throw Error(fmt::format("cannot write a temporary file in {}", temp_dir_.string()),
              "Name a writable folder with enough space by --temp-dir.");
}

DatabaseFile::Connection DatabaseFile::open(const char* uri, int mode) const {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(uri, &opened, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, system_name_.c_str());
  Connection connection(opened, sqlite3_close_v2);
  if (status == SQLITE_OK) return connection;
  throw Error(
      fmt::format("cannot read {}: {}", files_.at(database_name)->name().string(), sqlite3_errstr(status)),
      "Check the file and its disk, then run again.");
}

}  // namespace ada::capture
