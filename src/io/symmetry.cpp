#include "io/symmetry.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include <longstride/base/message.hpp>

namespace longstride::io {
namespace {

using detail::EntryList;

constexpr unsigned lower_triangle = 1;
constexpr unsigned upper_triangle = 2;

/// Returns the triangles in which entries were listed.
unsigned add_mirror_images(const Header& header, EntryList& entries) {
  const bool is_skew = header.symmetry == Symmetry::skew_symmetric;
  const bool negates[] = {is_skew, is_skew || header.symmetry == Symmetry::hermitian};
  const Index parts = header.parts();
  const Index listed = std::ssize(entries.places);
  unsigned triangles = 0;
  for (Index i = 0; i < listed; ++i) {
    const auto [row, column] = entries.places[i];
    if (row == column) continue;
    triangles |= row > column ? lower_triangle : upper_triangle;
    entries.places.push_back({column, row});
    for (Index part = 0; part < parts && !entries.values.empty(); ++part) {
      const double value = entries.values[i * parts + part];
      entries.values.push_back(negates[part] ? -value : value);
    }
  }
  return triangles;
}

/// A row, a column and a line.
using Listing = std::array<Index, 3>;

template <class Visit>
void for_each_listing(const std::vector<ParsedLines>& pieces, const Visit& visit) {
  for (const ParsedLines& piece : pieces) {
    for (Index i = 0; i < piece.listed_count; ++i) {
      visit(piece.entries.places[i].row, piece.entries.places[i].column, piece.line_of(i));
    }
  }
}

Warning find_mirrored_pair(const std::vector<ParsedLines>& pieces) {
  std::vector<Listing> upper;
  for_each_listing(pieces, [&](Index row, Index column, Index line) {
    if (row < column) upper.push_back({row, column, line});
  });
  std::sort(upper.begin(), upper.end());

  Warning first{detail::largest_index, {}};
  for_each_listing(pieces, [&](Index row, Index column, Index line) {
    if (row <= column || line > first.line) return;
    const auto mirror = std::lower_bound(upper.begin(), upper.end(), Listing{column, row, 0});
    if (mirror == upper.end() || (*mirror)[0] != column || (*mirror)[1] != row) return;
    const auto [earlier, later] = std::minmax(line, (*mirror)[2]);
    if (later >= first.line) return;
    first = {later, detail::concatenate(
                        "this line and line ", earlier, " list both (", row + 1, ", ", column + 1,
                        ") and (", column + 1, ", ", row + 1,
                        "), so each would be added to the other; a file that lists both triangles "
                        "should say general in its banner")};
  });
  return first;
}

}  // namespace

Warning complete_symmetry(const detail::HostExecutor& host, const Header& header,
                          std::vector<ParsedLines>& pieces) {
  if (header.symmetry == Symmetry::general) return {};
  std::atomic<unsigned> triangles = 0;
  host.run("longstride::io::mirror", std::ssize(pieces),
           [&](Index i) { triangles |= add_mirror_images(header, pieces[i].entries); });
  return triangles == (lower_triangle | upper_triangle) ? find_mirrored_pair(pieces) : Warning{};
}

}  // namespace longstride::io
