#include "tests/support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "tests/locations.hpp"
#include "tests/support/process.hpp"

namespace ada::test {
namespace {

namespace fs = std::filesystem;

Path store(const Path& path, std::string_view content, std::ios::openmode mode) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream file(path, mode);
  if (!(file << content << std::flush)) throw std::runtime_error("cannot write " + path.string());
  return path;
}

}  // namespace

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "ada-pa-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const Path& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

Path write_file(const Path& path, std::string_view content) { return store(path, content, std::ios::trunc); }

Path append_file(const Path& path, std::string_view content) { return store(path, content, std::ios::app); }

Strings list_files(const Path& folder) {
  Strings names;
  if (!fs::is_directory(folder)) return names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().native().ends_with(".ada-pa-files")) continue;
    if (entry.is_symlink() || !entry.is_directory()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(names);
  return names;
}

std::map<std::string, std::string> read_files(const Path& folder) {
  std::map<std::string, std::string> files;
  for (const std::string& name : list_files(folder)) files[name] = read_file(folder / name);
  return files;
}

Strings split(std::string_view text, char separator) {
  Strings pieces;
  std::istringstream stream{std::string(text)};
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

Rows parse_csv(std::string_view text) {
  Rows rows;
  Strings row(1);
  bool quoted = false;
  char previous = 0;
  for (const char c : text) {
    if (c == '"') {
      quoted = !quoted;
      if (quoted && previous == '"') row.back() += c;
    } else if (!quoted && c == ',') {
      row.emplace_back();
    } else if (!quoted && c == '\n') {
      rows.push_back(std::exchange(row, Strings(1)));
    } else if (quoted || c != '\r') {
      row.back() += c;
    }
    previous = c;
  }
  if (row != Strings(1)) rows.push_back(row);
  return rows;
}

Strings column(const Rows& rows, std::string_view name) {
  const Strings& header = rows.at(0);
  const auto index = static_cast<std::size_t>(std::ranges::find(header, name) - header.begin());
  if (index == header.size()) throw std::runtime_error("no column " + std::string(name));
  Strings cells;
  for (std::size_t row = 1; row < rows.size(); ++row) cells.push_back(rows[row].at(index));
  return cells;
}

Path source_file(const Path& name) { return ADA_PA_SOURCE_ROOT / name; }

Path fixture(const Path& name) { return source_file("fixtures") / name; }

Path sample(const Path& name) { return source_file(environment("ADA_PA_SAMPLES")) / name; }

}  // namespace ada::test
