#include <longstride/core/geometry.hpp>

#include <longstride/copy/host/layout_tiles.hpp>
#include <longstride/copy/team/run_chunks.hpp>
#include <longstride/primitives/divisor.hpp>
#include "support/testing.hpp"

// Launch geometry without memory. Pieces are compared with exact 128-bit arithmetic at both ends of
// the range and at a random place: each begins where the one before ends.
namespace longstride::tests {
namespace {

using namespace detail;
using Exact = __int128_t;

void for_every_size(Index largest, const std::function<bool(Index size, Random&)>& holds) {
  const auto check = [&](Index size) {
    Random random(size);
    ASSERT_TRUE(holds(size, random)) << "at size " << size;
  };
  for (const Index centre :
       {Index{4097}, Index{1} << 30, Index{1} << 31, Index{1} << 32, largest - 4096}) {
    for (Index offset = -4096; offset <= 4096; ++offset)
      ASSERT_NO_FATAL_FAILURE(check(centre + offset));
  }
  Random random(0);
  for (Index i = 0; i < 1'000'000; ++i)
    ASSERT_NO_FATAL_FAILURE(check(1 + (random.below(largest) >> random.below(40))));
}

template <class Piece>
bool covers_once(Index size, Index pieces, Random& random, const Piece& piece) {
  bool holds = piece(0).begin == 0 && piece(pieces - 1).end == size;
  for (const Index which : {Index{0}, random.below(pieces), pieces - 1}) {
    holds = holds && piece(which).begin <= piece(which).end &&
            (which == 0 || piece(which - 1).end == piece(which).begin);
  }
  return holds;
}

TEST(Geometry, TilesAndShares) {
  for_every_size(largest_index, [](Index size, Random& random) {
    const Index width = 1 + random.below(one_of<Index>(random, {4, 1000, Index{1} << 30}));
    const Index shares = 1 + random.below(5000);
    return ceil_div(size, width) == (Exact{size} + width - 1) / width &&
           covers_once(size, ceil_div(size, width), random,
                       [&](Index i) { return tile(size, width, i); }) &&
           covers_once(size, shares, random, [&](Index i) { return share(size, shares, i); }) &&
           covers_once(size, shares, random,
                       [&](Index i) { return granular_share(size, width, shares, i); });
  });
}

TEST(Geometry, StrideLoopsStopAtTheEnd) {
  for_every_size(largest_index, [](Index size, Random& random) {
    Exact next = 0;
    bool holds = true;
    for_each_tile({0, size}, size / (1 + random.below(8)) + (size < 8 ? 1 : 0), [&](Span span) {
      holds = holds && span.begin == next && span.size() > 0;
      next = span.end;
    });
    return holds && next == size;
  });
}

TEST(Geometry, BatchesGiveEachIndexToOneThread) {
  for_every_size(largest_index, [](Index size, Random& random) {
    const Batches batches(size, 1 + random.below(1 << 19));
    const Index steps = batches.first(Batches::width) / Batches::width;
    bool holds = Exact{batches.threads()} * steps >= size;
    for (const Index thread :
         {random.below(batches.threads()), batches.threads() - 1 - random.below(Batches::width)}) {
      for (int step = 0; step <= Batches::most_steps; ++step) {
        const Exact index = (Exact{thread / Batches::width} * steps + step) * Batches::width +
                            thread % Batches::width;
        const bool owns = batches.owns(batches.first(thread), step);
        holds = holds && owns == (step < steps && index < size) &&
                (!owns || batches.first(thread) + step * Batches::width == index);
      }
    }
    return holds;
  });
}

TEST(Geometry, DivisorsAreExact) {
  for_every_size(largest_index, [](Index size, Random& random) {
    const Index other = 1 + (random.below(largest_index) >> random.below(63));
    const Index multiple = size / other * other;
    return Divisor(other).quotient(size) == size / other &&
           Divisor(size).quotient(other) == other / size &&
           (multiple == 0 || Divisor(other).quotient(multiple - 1) == size / other - 1);
  });
}

// The rest count bytes of real arrays, which no address space makes longer than this.
constexpr Index largest_array = Index{1} << 60;

TEST(Geometry, ChunksCoverARun) {
  alignas(128) static std::byte start[128];
  for_every_size(largest_array, [](Index size, Random& random) {
    const Index lead = random.below(128);
    const Array array{start + lead, 1, 0};
    const copy::RunChunks chunks(Traversal(array, array), size, one_of<Index>(random, {1, 3, 24}),
                                 1 + random.below(1 << 19));
    const Index lanes = chunks.step_bytes() / 16;
    const Index first = chunks.start(0).offset;
    const Index thread = random.below(chunks.threads());
    return first <= 0 && (lead + first) % 16 == 0 && chunks.threads() % lanes == 0 &&
           first + Exact{chunks.threads()} * chunks.steps() * 16 >= size &&
           chunks.start(thread).offset ==
               first + 16 * (Exact{thread / lanes} * lanes * chunks.steps() + thread % lanes);
  });
}

TEST(Geometry, LayoutTilesCoverAMatrix) {
  static std::byte start;
  for_every_size(largest_array >> 12, [](Index size, Random& random) {
    const Index width = 2 + random.below(300);
    const Index rows = size + 1;
    const copy::LayoutTiles tiles(Traversal({&start, 1, 2, {rows, width}, {1, rows}},
                                            {&start, 1, 2, {rows, width}, {width, 1}}),
                                  4096, 64);
    copy::LayoutTiles::Tile piece;
    tiles.describe(0, piece);
    const Index band_width = piece.down;
    const Index per_band = ceil_div(rows, piece.across);
    const Index band = random.below(tiles.count() / per_band);
    return tiles.count() == per_band * ceil_div(width, band_width) &&
           covers_once(rows, per_band, random, [&](Index i) {
             tiles.describe(band * per_band + i, piece);
             const Index row =
                 piece.plane.output - &start + piece.down_outputs[0] - band * band_width * rows;
             const Index input =
                 piece.plane.input - &start + piece.across_inputs[0] + piece.down_inputs[0];
             return input == row * width + band * band_width ? Span{row, row + piece.across}
                                                             : Span{-1, -1};
           });
  });
}

}  // namespace
}  // namespace longstride::tests
