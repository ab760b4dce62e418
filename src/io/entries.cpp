#include "io/entries.hpp"

#include <algorithm>
#include <cmath>

#include <longstride/base/message.hpp>
#include "io/words.hpp"

namespace longstride::io {
namespace {

using detail::concatenate;
using detail::EntryList;

Index parse_index(Words& words, const char* what, Index extent) {
  const Index index = words.integer(what);
  if (index < 1 || index > extent) {
    throw BadLine(concatenate(what, " ", index, " is outside 1 to ", extent));
  }
  return index - 1;
}

double parse_value(Words& words, const char* what, bool for_float) {
  const double value = words.real(what);
  if (for_float && std::abs(value) >= rounds_to_infinite_float && std::isfinite(value)) {
    throw BadLine(concatenate(what, " ", value, " is beyond the range of float"));
  }
  return value;
}

double parse_integer(Words& words, Field field, bool for_float, ParsedLines& parsed) {
  Words unread = words;
  const double value = parse_value(words, "the value", for_float);
  if (value - std::trunc(value) != 0) {
    throw BadLine(concatenate("the value ", value, " is not an integer, as the banner says"));
  }
  if (field == Field::unsigned_integer && value < 0) {
    throw BadLine(concatenate("the value ", value, " is not unsigned, as the banner says"));
  }
  if (std::abs(value) >= (for_float ? 0x1p24 : 0x1p53) && parsed.first_rounded.cause.empty()) {
    const std::string_view given = unread.word("the value");
    const double kept = for_float ? static_cast<float>(value) : value;
    if (!is_exactly(given, kept)) {
      parsed.first_rounded = {
          parsed.line_count,
          concatenate(for_float ? "float" : "double", " cannot hold the integer ", quoted(given),
                      ", whose nearest value is ", in_full(kept))};
    }
  }
  return value;
}

void parse_entry(const Header& header, Words& words, bool for_float, ParsedLines& parsed) {
  EntryList& entries = parsed.entries;
  if (!header.is_array) {
    const Index row = parse_index(words, "the row", header.row_count);
    entries.places.push_back({row, parse_index(words, "the column", header.column_count)});
  }
  if (header.field == Field::integer || header.field == Field::unsigned_integer) {
    entries.values.push_back(parse_integer(words, header.field, for_float, parsed));
  } else if (header.field != Field::pattern) {
    entries.values.push_back(parse_value(words, "the value", for_float));
  } else if (header.symmetry == Symmetry::skew_symmetric) {
    entries.values.push_back(1);
  }
  if (header.field == Field::complex) {
    entries.values.push_back(parse_value(words, "the imaginary part", for_float));
  }
  words.require_finished("the entry");
}

Index first_row_of(const Header& header, Index column) {
  if (header.symmetry == Symmetry::general) return 0;
  return header.symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

}  // namespace

Index ParsedLines::line_of(Index entry) const {
  const auto later = std::ranges::upper_bound(resumptions, entry, {}, &Resumption::entry);
  const Resumption last = later == resumptions.begin() ? Resumption{0, 1} : later[-1];
  return lines_before + last.line + (entry - last.entry);
}

ParsedLines parse_entries(const Header& header, std::string_view text, bool for_float,
                          Index most_entries) {
  ParsedLines parsed;
  const auto lines = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) + 1;
  const std::size_t room = std::min(lines, static_cast<std::size_t>(most_entries)) *
                           (header.symmetry == Symmetry::general ? 1 : 2);
  try {
    parsed.entries.places.reserve(room);
    if (header.field != Field::pattern) {
      parsed.entries.values.reserve(room * static_cast<std::size_t>(header.parts()));
    }
    for (Index last_entry_line = 0; !text.empty();) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++parsed.line_count;
      Words words(line);
      if (words.is_finished()) continue;
      if (header.symmetry != Symmetry::general && parsed.line_count != last_entry_line + 1) {
        parsed.resumptions.push_back({parsed.listed_count, parsed.line_count});
      }
      last_entry_line = parsed.line_count;
      if (++parsed.listed_count > most_entries) {
        throw BadLine(concatenate("there are more entries than the ", header.listed_count,
                                  " that the header promises"));
      }
      parse_entry(header, words, for_float, parsed);
    }
  } catch (const BadLine& bad) {
    parsed.error = bad.what();
  }
  return parsed;
}

EntryList::Place first_array_place(const Header& header) { return {first_row_of(header, 0), 0}; }

void place_array_values(const Header& header, EntryList::Place& next, EntryList& entries) {
  for (Index left = std::ssize(entries.values) / header.parts(); left > 0; --left) {
    entries.places.push_back(next);
    if (++next.row == header.row_count)
      next = {first_row_of(header, next.column + 1), next.column + 1};
  }
}

}  // namespace longstride::io
