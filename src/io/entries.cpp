#include "io/entries.hpp"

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

double parse_value(Words& words, const char* what, Field field, bool for_float) {
  constexpr double rounds_to_infinite_float = 0x1.ffffffp127;
  const double value = words.real(what);
  if (field == Field::integer && value - std::trunc(value) != 0) {
    throw BadLine(concatenate("the value ", value, " is not an integer, as the banner says"));
  }
  if (for_float && std::abs(value) >= rounds_to_infinite_float && std::isfinite(value)) {
    throw BadLine(concatenate(what, " ", value, " is beyond the range of float"));
  }
  return value;
}

void parse_entry(const Header& header, Words& words, bool for_float, EntryList& entries) {
  if (!header.is_array) {
    const Index row = parse_index(words, "the row", header.row_count);
    entries.places.push_back({row, parse_index(words, "the column", header.column_count)});
  }
  if (header.field != Field::pattern) {
    entries.values.push_back(parse_value(words, "the value", header.field, for_float));
  } else if (header.symmetry == Symmetry::skew_symmetric) {
    entries.values.push_back(1);
  }
  if (header.field == Field::complex) {
    entries.values.push_back(parse_value(words, "the imaginary part", header.field, for_float));
  }
  words.require_finished("the entry");
}

Index first_row_of(const Header& header, Index column) {
  if (header.symmetry == Symmetry::general) return 0;
  return header.symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

}  // namespace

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
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++parsed.line_count;
      Words words(line);
      if (words.is_finished()) continue;
      if (++parsed.listed_count > most_entries) {
        throw BadLine(concatenate("there are more entries than the ", header.listed_count,
                                  " that the header promises"));
      }
      parse_entry(header, words, for_float, parsed.entries);
    }
  } catch (const std::exception& bad) {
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

void add_mirror_images(const Header& header, EntryList& entries) {
  if (header.symmetry == Symmetry::general) return;
  const bool is_skew = header.symmetry == Symmetry::skew_symmetric;
  const bool negates[] = {is_skew, is_skew || header.symmetry == Symmetry::hermitian};
  const Index parts = header.parts();
  const Index listed = std::ssize(entries.places);
  for (Index i = 0; i < listed; ++i) {
    const auto [row, column] = entries.places[i];
    if (row == column) continue;
    entries.places.push_back({column, row});
    for (Index part = 0; part < parts && !entries.values.empty(); ++part) {
      const double value = entries.values[i * parts + part];
      entries.values.push_back(negates[part] ? -value : value);
    }
  }
}

}  // namespace longstride::io
