#include "support/forms.hpp"

#include <longstride/copy/convert.hpp>
#include <longstride/copy/staged_copy.hpp>
#include <longstride/copy/team/copy.hpp>
#include <longstride/copy/team/fill.hpp>
#include <longstride/elementwise/bytes.hpp>
#include "support/device.hpp"
#include "support/placement.hpp"

// Fill and copy on arrays of any rank, strides and element size, compared byte for byte with a
// serial loop, guard cells included.
namespace longstride::tests {
namespace {

using Bytes = std::vector<std::byte>;
using detail::Array;

Bytes random_bytes(Random& random, Index count) {
  Bytes bytes(count);
  for (Index i = 0; i < count; i += 8) {
    const std::uint64_t bits = random.bits();
    std::memcpy(&bytes[i], &bits, std::min<Index>(8, count - i));
  }
  return bytes;
}

std::vector<Index> random_extents(Random& random) {
  std::vector<Index> extents(one_of<Index>(random, {0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8}));
  Index room = 12'000;
  for (Index& extent : extents) {
    extent = 1 + random.below(std::min(
                     room, extents.size() > 3 ? 4 : one_of<Index>(random, {4, 40, 150, 3000})));
    room /= extent;
  }
  return extents;
}

void expect_filled(Form form, Random& random, const Placement& place, Index bytes) {
  Bytes expected = random_bytes(random, place.cell_count() * bytes);
  const auto cells = to_device(expected);
  const Bytes value = random_bytes(random, bytes);
  for (Index i = 0; i < place.size(); ++i)
    std::memcpy(&expected[place.cell(i) * bytes], value.data(), bytes);
  (form == Form::native ? detail::fill_bytes<Exec>
                        : detail::copy::fill_on_device<Exec>)(Exec(),
                                                              place.array_at(cells.data(), bytes),
                                                              value.data());
  ASSERT_TRUE(to_vector(cells) == expected);
}

struct CopyCase {
  CopyCase(Random& random, const Placement& output, const Placement& input, Index element_bytes)
      : to(output),
        from(input),
        bytes(element_bytes),
        before(random_bytes(random, to.cell_count() * bytes)),
        source(random_bytes(random, from.cell_count() * bytes)),
        expected(before) {
    for (Index i = 0; i < to.size(); ++i)
      std::memcpy(&expected[to.cell(i) * bytes], &source[from.cell(i) * bytes], bytes);
  }

  [[nodiscard]] bool passes(Form form) const {
    const auto output = to_device(before);
    const auto input = to_device(source);
    const auto copy = form == Form::native ? &detail::copy_bytes<Exec>
                                           : with_emulated_team<detail::ElementKernel<Exec>>(
                                                 form, []<class F>(std::type_identity<F>) {
                                                   return &detail::copy::copy_on_device<F, Exec>;
                                                 });
    copy(Exec(), to.array_at(output.data(), bytes), from.array_at(input.data(), bytes));
    return to_vector(output) == expected;
  }

  Placement to;
  Placement from;
  Index bytes;
  Bytes before;
  Bytes source;
  Bytes expected;
};

Index random_element_bytes(Random& random) {
  return one_of<Index>(random, {1, 2, 3, 4, 4, 8, 8, 12, 16, 24, 300});
}

class CopyForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, CopyForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(CopyForms, FillRandomArrays) {
  for (Index seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Placement place = Placement::random(random, random_extents(random));
    ASSERT_NO_FATAL_FAILURE(expect_filled(GetParam(), random, place, random_element_bytes(random)))
        << seed;
  }
}

TEST_P(CopyForms, CopyRandomArrays) {
  for (Index seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const auto extents = random_extents(random);
    const Placement to = Placement::random(random, extents);
    Placement from = seed % 3 == 0 ? to : Placement::random(random, extents);
    from.first += seed % 5;
    ASSERT_TRUE(CopyCase(random, to, from, random_element_bytes(random)).passes(GetParam()))
        << seed;
  }
}

TEST_P(CopyForms, StrideEveryOneOfSevenDimensions) {
  Random random(0);
  const std::vector<Index> extents{2, 3, 4, 5, 6, 7, 8};
  const Placement spread{extents, {2, 5, 16, 65, 326, 1957, 13700}};
  expect_filled(GetParam(), random, spread, 4);
  EXPECT_TRUE(CopyCase(random, spread, Placement::random(random, extents), 4).passes(GetParam()));
}

/// The axes lie in memory in `order`, without gaps.
Placement packed(const std::vector<Index>& extents, const std::vector<int>& order) {
  Placement place{extents, extents};
  Index stride = 1;
  for (const int axis : order) place.strides[axis] = std::exchange(stride, stride * extents[axis]);
  return place;
}

TEST_P(CopyForms, PermuteAxesOfAnyLengthInBoxes) {
  const auto kernel_of = [](const std::vector<Index>& extents, const std::vector<int>& order,
                            Index bytes) {
    Random random(bytes);
    std::vector<int> natural(order.size());
    std::iota(natural.begin(), natural.end(), 0);
    const CopyCase copy(random, packed(extents, order), packed(extents, natural), bytes);
    const Recorder recorder;
    EXPECT_TRUE(copy.passes(GetParam())) << bytes << " bytes, " << testing::PrintToString(extents);
    return recorder.kernels.back();
  };
  for (const Index bytes : {1, 2, 4, 8, 16}) {
    const std::string kernels[] = {kernel_of({3, 47, 5, 7, 31}, {2, 4, 0, 3, 1}, bytes),
                                   kernel_of({9, 101, 131}, {0, 2, 1}, bytes),
                                   kernel_of({2, 2, 3, 11'003}, {1, 0, 3, 2}, bytes),
                                   kernel_of({255, 190}, {1, 0}, bytes)};
    EXPECT_THAT(kernels, testing::Each(
                             HasSubstr(on_host && GetParam() == Form::native ? "tiles" : "boxes")));
  }
}

TEST_P(CopyForms, TransposeSheetsOfSmallElementsAtAnyAlignment) {
  const bool has_teams = !on_host || GetParam() != Form::native;
  for (Index seed = 0; seed < (on_host ? 12 : 2); ++seed) {
    Random random(seed);
    // Each side has two axes, and the fifth counts the sheets, of which a GPU needs one a
    // processor.
    const std::vector<Index> extents{
        8 + random.below(9), 17 + random.below(4), seed % 3 == 0 ? 4 : 16 + random.below(9),
        seed % 3 == 0 ? 64 : 17, on_host ? 1 + seed / 6 : Exec().concurrency() / 1024};
    Placement to = packed(extents, {2, 3, 1, 0, 4});
    Placement from = packed(extents, {0, 1, 3, 2, 4});
    to.first += random.below(32);
    from.first += random.below(4);
    const CopyCase copy(random, to, from, 1 + seed % 2);
    const Recorder recorder;
    EXPECT_TRUE(copy.passes(GetParam())) << seed;
    EXPECT_THAT(recorder.kernels.back(), HasSubstr(has_teams ? "sheets" : "tiles")) << seed;
  }
}

/// An output and an input of about `size` elements. Half of the sides have no gaps.
std::pair<Placement, Placement> random_permutation(Random& random, Index size) {
  std::vector<Index> extents(2 + random.below(5), 1);
  while (Placement{extents, extents}.size() < size) {
    Index& extent = extents[random.below(std::ssize(extents))];
    extent += 1 + random.below(extent);
  }
  const auto side = [&] {
    Placement place = Placement::random(random, extents);
    if (random.below(2) == 0) return place;
    std::vector<int> order(extents.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int axis) { return place.strides[axis]; });
    place.strides = packed(extents, order).strides;
    return place;
  };
  return {side(), side()};
}

TEST_P(CopyForms, PermuteRandomAxes) {
  for (Index seed = 0; seed < (GetParam() == Form::native ? 150 : 20); ++seed) {
    Random random(seed, static_cast<std::uint64_t>(GetParam()));
    const auto [to, from] = random_permutation(random, 40'000);
    const auto bytes = one_of<Index>(random, {1, 1, 1, 2, 2, 3, 4, 8, 12, 16});
    ASSERT_TRUE(CopyCase(random, to, from, bytes).passes(GetParam())) << seed;
  }
}

TEST_P(CopyForms, PermuteAnInputThatRepeatsItsElements) {
  const std::vector<Index> extents{70, 9, 66};
  const std::vector<Index> repeating[] = {{66, 0, 1}, {9, 1, 0}, {0, 66, 1}, {7, 1, 1}};
  Random random(0);
  for (const std::vector<Index>& strides : repeating) {
    const auto bytes = one_of<Index>(random, {1, 2, 8});
    EXPECT_TRUE(
        CopyCase(random, packed(extents, {0, 1, 2}), {extents, strides}, bytes).passes(GetParam()))
        << testing::PrintToString(strides);
  }
}

// A box that leaves out such an axis has longer lines, but with gaps in them.
TEST_P(CopyForms, PermuteSmallElementsWhoseFastestAxisIsShort) {
  const struct {
    std::vector<Index> extents, to, from;
    Index bytes;
  } cases[] = {
      {{2, 2, 131}, {266, 131, 1}, {659, 1, 5}, 1}, {{2, 134, 2}, {268, 1, 134}, {536, 4, 1}, 1},
      {{2, 2, 140}, {1, 421, 3}, {140, 284, 1}, 1}, {{4, 66, 2}, {135, 1, 66}, {266, 4, 1}, 2},
      {{2, 2, 156}, {1, 780, 5}, {156, 312, 1}, 2}, {{108, 3, 2}, {15, 5, 1}, {1, 217, 108}, 2}};
  Random random(0);
  for (const auto& [extents, to, from, bytes] : cases) {
    EXPECT_TRUE(CopyCase(random, {extents, to, 64}, {extents, from, 64}, bytes).passes(GetParam()))
        << testing::PrintToString(extents);
  }
}

template <class Team, class To, class From>
void convert_in_teams(const Exec& exec, const Array& output, const Array& input) {
  detail::copy::convert_on_device<Team, To, From>("test", exec, detail::Traversal(output, input));
}

template <class To, class From>
bool converts(Form form, Random& random) {
  const auto [to, from] = random_permutation(random, 40'000);
  std::vector<From> source(from.cell_count());
  for (From& value : source) value = static_cast<From>(100 * random.signed_fraction());
  std::vector<To> expected(to.cell_count(), To{111});
  const auto output = to_device(expected);
  const auto input = to_device(source);
  for (Index i = 0; i < to.size(); ++i)
    expected[to.cell(i)] = static_cast<To>(source[from.cell(i)]);
  const auto convert = form == Form::native ? &detail::copy::convert<To, From, Exec>
                                            : with_emulated_team<detail::ElementKernel<Exec>>(
                                                  form, []<class F>(std::type_identity<F>) {
                                                    return &convert_in_teams<F, To, From>;
                                                  });
  convert(Exec(), to.array_at(output.data(), sizeof(To)),
          from.array_at(input.data(), sizeof(From)));
  return to_vector(output) == expected;
}

TEST_P(CopyForms, ConvertWhilePermuting) {
  for (Index seed = 0; seed < (GetParam() == Form::native ? 30 : 4); ++seed) {
    Random random(seed, static_cast<std::uint64_t>(GetParam()));
    ASSERT_TRUE((converts<float, double>(GetParam(), random))) << seed;
    ASSERT_TRUE((converts<std::int8_t, float>(GetParam(), random))) << seed;
    ASSERT_TRUE((converts<float, std::int8_t>(GetParam(), random))) << seed;
  }
}

TEST(CopyBoxes, FitTheirScratchAndCoverTheArray) {
  constexpr int room = 16 * 1024;
  for (Index seed = 0; seed < 30'000; ++seed) {
    Random random(seed);
    std::vector<Index> extents(2 + random.below(5));
    for (Index& extent : extents)
      extent = 2 + random.below(one_of<Index>(random, {3, 12, 70, 900}));
    const int bytes = one_of<int>(random, {1, 1, 2, 2, 4, 8, 16});
    const Placement to = Placement::random(random, extents);
    const Placement from = Placement::random(random, extents);
    const detail::Traversal traversal(to.array_at(nullptr, bytes), from.array_at(nullptr, bytes));
    const bool is_dense = bytes < 4 && detail::copy::has_dense_lines(traversal, bytes);
    const int pack = is_dense ? 4 / bytes : 1;
    const detail::copy::Permutation plan(
        traversal, {bytes, bytes, bytes, pack, 16 * pack, 64 * pack, room, 256 * std::min(pack, 2)},
        1);
    const int size = plan.reads().count * plan.reads().length;
    ASSERT_GE(plan.tile_count() * size, traversal.size()) << seed;
    for (const detail::copy::TileLines& lines : {plan.reads(), plan.writes()}) {
      ASSERT_EQ(lines.count * lines.length, size) << seed;
      ASSERT_LE(lines.count, detail::copy::TileLines::most_lines) << seed;
      ASSERT_TRUE(!is_dense || lines.stride == bytes) << seed;
      ASSERT_LE(lines.segment.value(), 256 * std::min(pack, 2)) << seed;
      ASSERT_LE(lines.locate(size - 1, 0, lines.edge_count).place() + pack * bytes, room) << seed;
    }
  }
}

TEST_P(CopyForms, TakeLongRunsInSeveralSteps) {
  Random random(0);
  for (const Index bytes : {1, 3, 8, 24}) {
    const Index length = 1'500'001 / bytes;
    const Placement runs{{length, 3}, {1, length + 3}, 41};
    expect_filled(GetParam(), random, runs, bytes);
    EXPECT_TRUE(CopyCase(random, runs, {{length, 3}, {1, length + 6}}, bytes).passes(GetParam()))
        << bytes;
  }
}

TEST_P(CopyForms, ShiftRunsToEveryByteOfAChunk) {
  Random random(0);
  for (const Index length : {64, 79, 515, 2001}) {
    const std::vector<Index> extents{length, 70};
    const Index pitch = length | 1;
    EXPECT_TRUE(
        CopyCase(random, {extents, {1, pitch}}, {extents, {1, pitch + 17}}, 1).passes(GetParam()))
        << length;
  }
}

TEST(CopyBytes, StreamOutputsLargerThanTheCache) {
  Random random(0);
  const Placement left{{1501, 1500}, {1, 1503}, 41};
  expect_filled(Form::native, random, left, 24);
  EXPECT_TRUE(CopyCase(random, left, left, 16).passes(Form::native));
  EXPECT_TRUE(CopyCase(random, left, {left.extents, {1500, 1}}, 16).passes(Form::native));
}

TEST(CopyBytes, StageBetweenAnyTwoLayouts) {
  using Staging = std::conditional_t<on_host, Kokkos::HostSpace, Kokkos::SharedHostPinnedSpace>;
  for (Index seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const auto extents = random_extents(random);
    CopyCase copy(random, Placement::random(random, extents), Placement::random(random, extents),
                  random_element_bytes(random));
    const auto output = to_device(copy.before);
    const auto input = to_device(copy.source);
    const Index box_bytes = copy.bytes * (1 + copy.to.size() / (1 + random.below(9)));
    const auto staged = [&](const Array& on_device, const Array& in_host_memory) {
      return detail::copy::StagedCopy<Staging, Exec>(Exec(), detail::copy_bytes<Exec>, on_device,
                                                     in_host_memory, box_bytes);
    };
    staged(copy.to.array_at(output.data(), copy.bytes),
           copy.from.array_at(copy.source.data(), copy.bytes))
        .to_device();
    ASSERT_TRUE(to_vector(output) == copy.expected) << seed;
    staged(copy.from.array_at(input.data(), copy.bytes),
           copy.to.array_at(copy.before.data(), copy.bytes))
        .to_host();
    ASSERT_TRUE(copy.before == copy.expected) << seed;
  }
}

}  // namespace
}  // namespace longstride::tests
