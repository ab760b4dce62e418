#include "io/header.hpp"

#include <algorithm>

#include <longstride/base/message.hpp>
#include "io/archives.hpp"
#include "io/words.hpp"

namespace longstride::io {
namespace {

using detail::concatenate;
using detail::saturating_product;

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// The position of the next word among `choices`.
int choose(Words& words, const char* what, std::initializer_list<std::string_view> choices) {
  const std::string_view word = words.word(what);
  const auto* found = std::find(choices.begin(), choices.end(), lower_case(word));
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string expected;
  for (const std::string_view choice : choices)
    expected += concatenate(expected.empty() ? "" : " or ", choice);
  throw BadLine(concatenate(what, " is ", quoted(word), ", not ", expected));
}

/// Skips blank lines, and comments too if asked.
Words next_line(InputFile& file, const char* wanted, bool skips_comments) {
  while (auto line = file.take_line()) {
    if (line->starts_with("\xef\xbb\xbf")) line->remove_prefix(3);
    if (line->starts_with("\xff\xfe") || line->starts_with("\xfe\xff")) {
      throw BadLine("the file is UTF-16; save it as UTF-8");
    }
    const std::size_t last = line->find_last_not_of(" \t\r");
    if (last == std::string_view::npos) continue;
    if (line->find('\r') < last) throw BadLine("lines end in CR alone, not in LF or CRLF");
    if (!skips_comments || !Words(*line).is_finished()) return Words(*line);
  }
  throw BadLine(concatenate("the file ends before ", wanted));
}

void parse_banner(Words words, Header& header) {
  const std::string_view banner = words.word("the banner");
  if (lower_case(banner) != "%%matrixmarket" && lower_case(banner) != "%matrixmarket") {
    throw BadLine("the file starts with " + quoted(banner) + ", not with %%MatrixMarket");
  }
  choose(words, "the object", {"matrix"});
  header.is_array = choose(words, "the format", {"coordinate", "array"}) == 1;
  const int field = choose(words, "the field",
                           {"real", "integer", "unsigned-integer", "complex", "pattern", "double"});
  header.field = static_cast<Field>(field % 5);
  header.symmetry = static_cast<Symmetry>(
      choose(words, "the symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  words.require_finished("the symmetry");
  if (header.is_array && header.field == Field::pattern)
    throw BadLine("an array cannot be a pattern");
  if (header.field == Field::unsigned_integer && header.symmetry == Symmetry::skew_symmetric) {
    throw BadLine("unsigned integers cannot be skew-symmetric");
  }
}

void parse_sizes(Words words, Header& header) {
  const auto count = [&words](const char* what) {
    const Index value = words.integer(what);
    if (value < 0) throw BadLine(concatenate(what, " is negative: ", value));
    return value;
  };
  const Index rows = header.row_count = count("the row count");
  header.column_count = count("the column count");
  if (header.symmetry != Symmetry::general && rows != header.column_count) {
    throw BadLine(concatenate("a matrix with a symmetry must be square, not ", rows, " x ",
                              header.column_count));
  }
  if (!header.is_array) {
    header.listed_count = count("the entry count");
  } else if (header.symmetry == Symmetry::general) {
    header.listed_count = saturating_product(rows, header.column_count);
  } else {
    const Index below = saturating_product(rows, std::max<Index>(rows - 1, 0)) / 2;
    header.listed_count =
        header.symmetry == Symmetry::skew_symmetric ? below : detail::saturating_sum(below, rows);
  }
  words.require_finished("the sizes");
}

}  // namespace

Header read_header(InputFile& file) {
  refuse_packed_file(file);
  Header header;
  try {
    parse_banner(next_line(file, "its %%MatrixMarket banner", false), header);
    parse_sizes(next_line(file, "the line with the sizes", true), header);
  } catch (const BadLine& bad) {
    file.fail(std::max<Index>(file.line(), 1), bad.what());
  }
  return header;
}

}  // namespace longstride::io
