#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/io/staged_file.hpp"
#include "core/model/table.hpp"
#include "core/time/time.hpp"

namespace ada {

// How a family of CSV files writes its figures. Times are in microseconds.
struct CsvStyle {
  bool keeps_one_decimal = true;  // in a time
  std::string (*number_text)(double);
  std::string_view line_end = "\r\n";
};

// As Huawei's tools do: at most three decimals and no padding, as in 100 and 7.84.
CsvStyle vendor_csv();
// Nothing is rounded, and there is one decimal at least, as in 100.0 and 0.0755.
CsvStyle exact_csv();

// The header and all rows, in pieces.
void write_csv(const Table& table, const std::function<void(std::string_view)>& write,
               const CsvStyle& style = vendor_csv());
inline void write_csv(const Table& table, StagedFile& file, const CsvStyle& style = vendor_csv()) {
  write_csv(table, [&file](std::string_view text) { file.write(text); }, style);
}

}  // namespace ada
