#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <longstride/sparse/host_csr.hpp>
#include "io/header.hpp"

namespace longstride::io {

inline constexpr double rounds_to_infinite_float = 0x1.ffffffp127;

struct Warning {
  Index line = 0;
  std::string cause;  ///< Empty if there is nothing to warn of.
};

struct ParsedLines {
  /// An entry that follows a blank line or a comment.
  struct Resumption {
    Index entry;
    Index line;
  };

  detail::EntryList entries;  ///< Those of an array have no places yet.
  Index listed_count = 0;
  Index lines_before = 0;               ///< In the file. The other line numbers count on from here.
  Index line_count = 0;                 ///< Up to and including the bad one, if there is one.
  std::vector<Resumption> resumptions;  ///< Kept only for a matrix with a symmetry.
  Warning first_rounded;
  std::string error;

  /// In the file.
  [[nodiscard]] Index line_of(Index entry) const;
};

/// Parses lines after the header, and stops at a bad one or at more than `most_entries` entries.
ParsedLines parse_entries(const Header& header, std::string_view text, bool for_float,
                          Index most_entries);

/// Gives the values of an array their places. `next` is the first, and is moved past the last.
void place_array_values(const Header& header, detail::EntryList::Place& next,
                        detail::EntryList& entries);
detail::EntryList::Place first_array_place(const Header& header);

}  // namespace longstride::io
