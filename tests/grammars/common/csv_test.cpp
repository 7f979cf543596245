#include "grammars/common/csv.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

Rows rows_of(std::string_view text, char separator = ',') {
  Rows all;
  for (csv::Rows rows(text, separator); rows.next();)
    all.emplace_back(rows.cells().begin(), rows.cells().end());
  return all;
}

std::optional<csv::Header> header_of(std::string_view text) {
  return csv::find_header(text, [](const csv::Header& header) { return header.find("type").has_value(); });
}

rc::Gen<std::string> any_table_text() {
  return rc::gen::container<std::string>(rc::gen::element('a', 'b', ',', ',', '"', '"', '\n', '\r', ' '));
}

TEST_CASE("csv: cells follow RFC 4180") {
  CHECK(rows_of("a,\"b,\"\"c\"\"\",\n\"x\ny\",,z") == Rows{{"a", "b,\"c\"", ""}, {"x\ny", "", "z"}});
  CHECK(rows_of(R"("""2,8193;2;2""","""""")") == Rows{{R"("2,8193;2;2")", R"("")"}});
  CHECK(rows_of("5\" disk, \"a,b\"\n") == Rows{{"5\" disk", "a,b"}});
  CHECK(rows_of("a;1,5\r\n;\r\n\r\r\nb;2\rc;3", ';') == Rows{{"a", "1,5"}, {"b", "2"}, {"c", "3"}});
}

TEST_CASE("csv: rows whose cells differ have different written texts") {
  const auto written = [](std::string_view text) {
    csv::Rows rows(text, ',');
    REQUIRE(rows.next());
    return std::string(rows.written(1, 2));
  };
  CHECK(written("1,a,b,2\n") == written("3,a,b,4\n"));
  CHECK(written("1,a,b,2\n") != written("1,a,c,2\n"));
  CHECK(written("1,\"a,b\",c\n") != written("1,a,\"b,c\"\n"));
  CHECK(written("1,\"a\"\"x\"\"b\",c\n") != written("1,\"a\"\"y\"\"b\",c\n"));
}

TEST_CASE("csv: a row knows its line, and whether it fits") {
  csv::Rows rows("\n\"a\nb\",c\nd,e,,\nd,e,f\nd\ng,\"open", ',', 1);
  std::vector<std::uint64_t> lines;
  std::vector<int> fits;
  while (rows.next()) {
    lines.push_back(rows.line());
    fits.push_back(static_cast<int>(rows.fits(2)));
  }
  CHECK(lines == std::vector<std::uint64_t>{1, 3, 4, 5, 6});
  CHECK(fits == std::vector{1, 1, 0, 0, 0});
}

TEST_CASE("csv: the header is found below what spreadsheets put above it") {
  for (const std::string above : {"", "\xEF\xBB\xBF", "sep=;\r\n", "My run, again;;\n;;\n\n"}) {
    for (const char separator : {',', ';', '\t'}) {
      const std::string text = above + "Name" + separator + "\" TYPE \"" + separator + "\r\nrow";
      const csv::Header header = header_of(text).value_or(csv::Header{});
      CHECK(header.names == Strings{"Name", "TYPE"});
      CHECK(header.separator == separator);
      CHECK(text.substr(header.end) == "row");
      CHECK(header.lines == lines(text).size() - 1);
      CHECK(header.find_any({"none", "type", "name"}) == 1);
    }
  }
  CHECK_FALSE(header_of("a,b\n1,2\n"));
  CHECK_THROWS_WITH_AS(header_of("\xFF\xFEt"), "the table is saved as UTF-16", ContentError);
}

TEST_CASE("csv: rows and columns are limited") {
  CHECK_THROWS_AS(rows_of("a" + std::string(limits::columns.most, ',')), ContentError);
  CHECK_THROWS_AS(rows_of(std::string(limits::row_length.most + 1, 'a')), ContentError);
}

TEST_CASE("csv: a stray quote in a large table has a line and a cause") {
  const std::string stray = '"' + std::string(limits::row_length.most, '\n');
  CHECK(csv::cut(stray, ',').length == stray.size());
  std::string message;
  try {
    rows_of("a\nb\n" + stray);
  } catch (const csv::LongRow& row) {
    message = row.after(10).what();
  }
  CHECK(contains(message, "line 13: a quote opens a cell and is not closed"));
}

TEST_CASE("csv: an exponent is a number if no digit before the decimal mark is missing") {
  CHECK(csv::parse_micros("4.00E+02") == 400'000);
  CHECK(csv::parse_micros("1,2345e1") == 12'345);
  CHECK(csv::parse_micros("-5.00E-02") == -50);
  CHECK(csv::parse_micros("1.695115378710248E+15") == 1695115378710248000);
  CHECK(csv::parse_integer("4.00E+02") == 400);
  CHECK_FALSE(csv::parse_integer("4.005E+02"));
  CHECK_FALSE(csv::is_rounded("4.00E+02"));
  for (const char* rounded : {"1.69512E+15", "1.23E+03"}) {
    CHECK(csv::is_rounded(rounded));
    CHECK_FALSE(csv::parse_micros(rounded));
    CHECK_FALSE(csv::parse_integer(rounded));
  }
}

TEST_CASE("csv: a cut changes no row") {
  CHECK(csv::cut("a\n\"b\nc\"\n\"d\ne", ',').length == 8);
  CHECK(csv::cut("a\rb\r", ',').length == 2);
  CHECK(rc::check([] {
    const std::string pending = *any_table_text();
    const std::string text = pending + *any_table_text();
    const std::size_t length = csv::cut(pending, ',').length;
    Rows parts = rows_of(text.substr(0, length));
    std::ranges::move(rows_of(text.substr(length)), std::back_inserter(parts));
    RC_ASSERT(parts == rows_of(text));
  }));
}

TEST_CASE("csv: quotes, separators and line ends count alike at every distance from a row's start") {
  for (std::size_t length = 1; length < 100; ++length) {
    const std::string pad(length, 'x');
    CAPTURE(length);
    CHECK(rows_of(fmt::format("{0},\"{0}\"\"\"\"\n,\"\"\",{0}\"\r\n\"{0}\"", pad)) ==
          Rows{{pad, pad + "\"\"\n,\"", pad + '"'}, {pad}});
    CHECK(rows_of(std::string(length, ',') + 'x').at(0).size() == length + 1);
  }
}

TEST_CASE("csv: counting cells agrees with splitting them") {
  CHECK(rc::check([] {
    const std::string text = *any_table_text();
    csv::Rows counted(text, ',', 1);
    for (csv::Rows split(text, ','); split.next();) {
      RC_ASSERT(counted.next());
      RC_ASSERT(counted.width() == split.cells().size());
      RC_ASSERT(counted.lines() == split.lines());
    }
  }));
}

TEST_CASE("csv: microseconds become nanoseconds on the text") {
  CHECK(csv::parse_micros("1695115378710248") == 1695115378710248000);
  CHECK(csv::parse_micros("1695115378715400.2") == 1695115378715400200);
  CHECK(csv::parse_micros("1736408883704643.212\t") == 1736408883704643212);
  CHECK(csv::parse_micros("1695297849996490.0535") == 1695297849996490053);
  CHECK(csv::parse_micros("496.8508") == 496850);
  CHECK(csv::parse_micros(" 496,8508") == 496850);
  for (const char* grouped : {"1,234.5", "1.234,5", "1 234,5", "1'234.5"})
    CHECK(csv::parse_micros(grouped) == 1234500);
  for (const char* invalid : {"1757124456975771.qw0", "N/A", "", ".", "1e3", "1.2.3", "9223372036854776"})
    CHECK_FALSE(csv::parse_micros(invalid));
}

TEST_CASE("csv: a usual number reads as by the full grammar, which a plus sign calls for") {
  CHECK(rc::check([] {
    const auto digits = [](std::size_t most) {
      return *rc::gen::container<std::string>(*rc::gen::inRange<std::size_t>(1, most),
                                              rc::gen::inRange('0', ':'));
    };
    const std::string whole = digits(19);
    for (const std::string& number : {whole, whole + '.' + digits(10)}) {
      RC_ASSERT(csv::parse_micros(number) == csv::parse_micros('+' + number));
      RC_ASSERT(csv::parse_real(number) == csv::parse_real('+' + number));
    }
  }));
}

TEST_CASE("csv: integers, reals and spoilt numbers") {
  CHECK(csv::parse_integer("-48.0") == -48);
  CHECK_FALSE(csv::parse_integer("48.5"));
  CHECK(csv::parse_real("0,25") == 0.25);
  CHECK(csv::parse_real("1e-05") == 1e-05);
  for (const char* invalid : {"nan", "inf", "1e999", "", "0.5x"}) CHECK_FALSE(csv::parse_real(invalid));
  CHECK(csv::is_rounded("1.69512E+15"));
  CHECK(csv::is_rounded("1,69512e15"));
  CHECK_FALSE(csv::is_rounded("1e-05"));
  CHECK(csv::is_ambiguous("1,234", ','));
  CHECK_FALSE(csv::is_ambiguous("1,234", ';'));
  CHECK_FALSE(csv::is_ambiguous("0,234", ','));
}

TEST_CASE("csv: a guarded formula reads back as it was") {
  for (const char* name : {"=1+1", "+a", "-a", "@a", "'a", "a", " =3+3", "'=1", "＝1"})
    CHECK(csv::unguarded(csv_cell(name)) == name);
}

}  // namespace
}  // namespace ada::test
