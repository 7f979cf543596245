#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace ada {

// Who chose a report's name. That decides how sure we must be before we replace a file that has no receipt.
enum class NamedBy : std::uint8_t { ada_pa, user, vendor };

// A report that is complete, but does not have its name yet.
struct NewReport {
  std::string name;  // relative to the receipt's folder
  std::filesystem::path draft;
  std::uint64_t hash = 0;
  NamedBy named_by = NamedBy::ada_pa;
};

// What a run makes its reports from.
struct ReportOrigin {
  std::uint64_t input = 0;    // a hash of the input's path; 0 for a pipe
  std::uint64_t version = 0;  // a hash of its state and the options; 0 differs from every earlier run
  std::optional<std::int64_t> only_dump;     // the run leaves the reports of other dumps alone
  std::vector<std::filesystem::path> files;  // never removed, even if they are our own reports
};

// A hidden file that lists a group of reports with their hashes. It lets a later run replace or remove those
// reports, and leave every other file alone. docs/reference/output-folder.md has the rules.
class Receipt {
 public:
  // The group of the device tables, which have the same names for every capture.
  static constexpr const char* device_tables = "";

  // Reads nothing until it is used.
  Receipt(std::filesystem::path folder, const std::string& group, ReportOrigin origin = {});

  // Throws if a file is in the way that ada-pa did not write, or that was edited.
  void check(const NewReport& report);
  // Removes the reports that this run makes outdated, and lists the new ones. Call it before they are
  // renamed. Inputs with the same `series` have the same names for their reports.
  void add(std::span<const NewReport> reports, std::uint64_t series, std::int64_t dump);
  // For a run that writes no report: removes those of its input's earlier versions.
  void remove_outdated();

  // Whether the file is a report that was not edited.
  [[nodiscard]] bool lists(const std::string& name) const;
  // One for each outdated report that was kept since the last call.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  struct Entry {
    std::uint64_t hash = 0;
    std::uint64_t input = 0;
    std::uint64_t version = 0;
    std::uint64_t series = 0;
    std::int64_t dump = 0;

    bool operator==(const Entry&) const = default;
    [[nodiscard]] std::string text(const std::string& name) const;
  };
  using Entries = std::map<std::string, Entry>;  // by the report's name

  [[nodiscard]] Entries read() const;
  void load();
  [[nodiscard]] bool is_outdated(const Entry& entry) const;
  void remove_reports_of(std::uint64_t input);
  void save(const std::string& new_entries);

  std::filesystem::path folder_;
  std::filesystem::path path_;
  ReportOrigin origin_;
  bool is_loaded_ = false;
  bool is_saved_ = false;
  bool needs_rewrite_ = false;
  Entries earlier_;  // of other runs, until their reports are replaced or removed
  std::map<std::uint64_t, std::set<std::uint64_t>> outdated_inputs_;  // by series
  std::set<std::uint64_t> replaced_inputs_;
  std::vector<std::string> warnings_;
};

}  // namespace ada
