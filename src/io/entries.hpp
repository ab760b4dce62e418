#pragma once

#include <string>
#include <string_view>

#include <longstride/sparse/host_csr.hpp>
#include "io/header.hpp"

namespace longstride::io {

struct ParsedLines {
  detail::EntryList entries;  ///< Those of an array have no places yet.
  Index listed_count = 0;
  Index line_count = 0;  ///< Up to and including the bad one, if there is one.
  std::string error;
};

/// Parses lines after the header, and stops at a bad one or at more than `most_entries` entries.
ParsedLines parse_entries(const Header& header, std::string_view text, bool for_float,
                          Index most_entries);

/// Gives the values of an array their places. `next` is the first, and is moved past the last.
void place_array_values(const Header& header, detail::EntryList::Place& next,
                        detail::EntryList& entries);
detail::EntryList::Place first_array_place(const Header& header);

/// Adds the entries that the symmetry implies.
void add_mirror_images(const Header& header, detail::EntryList& entries);

}  // namespace longstride::io
