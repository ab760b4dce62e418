#include <KokkosSparse_spmv.hpp>

#include <longstride/fill.hpp>
#include <longstride/vector.hpp>
#include "checks/memory_meter.hpp"
#include "hooks/outcomes.hpp"
#include "hooks/phases.hpp"

// Each phase comes from a source with or without the hooks, and every mix gives what Kokkos Kernels
// gives alone.
namespace longstride::tests {
namespace {

using KokkosSparse::Experimental::SPILUKAlgorithm;
using KokkosSparse::Experimental::SPTRSVAlgorithm;
using testing::DoubleNear;
using testing::Pointwise;
using Matrix = CsrMatrix<double, int, std::size_t>;
using Crs = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, std::size_t>;

constexpr int size = 60;

Rows drawn(Index seed, bool is_sorted) {
  Random random(seed);
  Rows rows = Rows::random(random, size, size, 6, 40, false);
  for (Index i = 0; auto& row : rows.rows) row.insert(row.begin(), {i++, 128});
  rows.drop_duplicates();
  for (auto& row : rows.rows) {
    if (is_sorted) std::ranges::sort(row, {}, &Rows::Entry::column);
  }
  return rows;
}

Rows diagonal_with_a_full_row(Index order) {
  Rows rows{order, std::vector<std::vector<Rows::Entry>>(order)};
  for (Index i = 0; i < order; ++i) {
    rows.rows[i].push_back({i, 2});
    if (i + 1 < order) rows.rows.back().push_back({i, 1});
  }
  return rows;
}

Square square(const Rows& rows) {
  const auto matrix = rows.as<Matrix>();
  return {static_cast<int>(matrix.row_count()), matrix.offsets(), matrix.columns(),
          matrix.values()};
}

Square with_room(std::size_t entries, int rows = size) {
  return {rows, Array<std::size_t>("offsets", rows + 1), Array<int>("columns", entries),
          Array<double>("values", entries)};
}

Crs crs(const Square& a) {
  return {"a", a.size, a.size, a.columns.size(), a.values, a.offsets, a.columns};
}

Rows rows_of(const Square& a) {
  return Rows::of(Matrix(a.size, a.size, a.offsets, a.columns, a.values));
}

void double_in_place(const Square& a) { axpby(Exec(), 2, a.values, 0, a.values); }

/// Calls check(found, expected) for each mix. work(first, second) uses one Phases for the analysis,
/// and one for the rest.
template <class Work, class Check>
void for_every_mix(Call symbolic, Call numeric, const Work& work, const Check& check) {
  const Phases plain = unhooked_phases();
  const auto expected = work(plain, plain);
  const auto served = hooks::count_of(numeric, Outcome::served);
  expect_outcome(symbolic, Outcome::served,
                 [&] { check(work(phases_here, phases_here), expected); });
  EXPECT_EQ(hooks::count_of(numeric, Outcome::served), served + 2);
  expect_outcome(symbolic, Outcome::served, [&] { check(work(phases_here, plain), expected); });
  check(work(plain, phases_here), expected);
  EXPECT_EQ(hooks::count_of(numeric, Outcome::served), served + 2);
}

const auto expect_equal = [](const auto& found, const auto& expected) {
  EXPECT_TRUE(found == expected);
};

TEST(HooksSparse, SpmvSeesEachChange) {
  const Square a = square(drawn(1, false));
  const Crs matrix = crs(a);
  const Array<double> x(square(drawn(2, true)).values, std::pair(0, size));
  KokkosSparse::SPMVHandle<Exec, Crs, Array<double>, Array<double>> handle(
      KokkosSparse::SPMV_MERGE_PATH);
  const auto multiply = [&](const char* mode, bool has_handle) {
    return [&, mode, has_handle] {
      const Array<double> y("y", size);
      fill(Exec(), y, 3);
      has_handle ? KokkosSparse::spmv(&handle, mode, 2.0, matrix, x, -1.0, y)
                 : KokkosSparse::spmv(mode, 2.0, matrix, x, -1.0, y);
      return to_vector(y);
    };
  };
  for (const bool has_handle : {false, true, true}) {
    const bool is_launch_bound = hooks::is_device<Exec> && !hooks::has_sparse_vendor && !has_handle;
    const Outcome outcome = is_launch_bound ? Outcome::slower : Outcome::served;
    expect_same(Call::spmv, outcome, multiply("N", has_handle));
    expect_same(Call::spmv, outcome, multiply("C", has_handle));
    expect_same(Call::spmv, Outcome::slower, multiply("T", has_handle));
    double_in_place(a);
  }
}

TEST(HooksSparse, SpmvServesASmallMatrixWithALongRow) {
  constexpr int order = 500;
  const Crs matrix = crs(square(diagonal_with_a_full_row(order)));
  const auto x = to_device(std::vector<double>(order, 3));
  for (int call = 0; call < 2; ++call) {
    expect_same(Call::spmv, Outcome::served, [&] {
      const Array<double> y("y", order);
      KokkosSparse::spmv("N", 1.0, matrix, x, 0.0, y);
      return to_vector(y);
    });
  }
}

TEST(HooksSparse, SpareEntriesWithoutRowsAreNoLongRow) {
  const Square a = with_room(100, 0);
  EXPECT_FALSE(hooks::has_long_row(Exec(), a.offsets.data(), a.size, a.columns.size(), 64));
}

TEST(HooksSparse, SpmvLeavesLongEvenRowsIfTheyAreMany) {
  for (const auto& [count, length] : {std::pair(100, 100), std::pair(2, 5000)}) {
    std::vector<Rows::Entry> row(length);
    for (Index column = 0; column < length; ++column) row[column] = {column, 2};
    const auto full = Rows{length, std::vector(count, row)}.as<Matrix>();
    const Crs matrix("a", count, length, full.columns().size(), full.values(), full.offsets(),
                     full.columns());
    const auto x = to_device(std::vector<double>(length, 3));
    const Array<double> y("y", count);
    expect_outcome(Call::spmv, on_host || count < length ? Outcome::served : Outcome::slower,
                   [&] { KokkosSparse::spmv("N", 1.0, matrix, x, 0.0, y); });
    EXPECT_EQ(to_vector(y), std::vector<double>(count, 6.0 * length));
  }
}

TEST(HooksSparse, Spgemm) {
  for (const auto algorithm : {KokkosSparse::SPGEMM_DEFAULT, KokkosSparse::SPGEMM_KK}) {
    const auto work = [&](const Phases& first, const Phases& second) {
      const Square a = square(drawn(1, hooks::has_sparse_vendor));
      const Square b = square(drawn(2, true));
      Handle handle;
      handle.create_spgemm_handle(algorithm);
      Square c = with_room(0);
      first.analyse_product(handle, a, b, c);
      const Square room = with_room(handle.get_spgemm_handle()->get_c_nnz());
      c = {size, c.offsets, room.columns, room.values};
      second.multiply(handle, a, b, c);
      const Rows before = rows_of(c);
      double_in_place(a);
      second.multiply(handle, a, b, c);
      return std::tuple(before, rows_of(c), c.columns.size());
    };
    for_every_mix(Call::spgemm_symbolic, Call::spgemm_numeric, work, expect_equal);
  }
  expect_same(Call::spgemm, Outcome::served, [] {
    const Crs c = KokkosSparse::spgemm<Crs>(crs(square(drawn(1, true))), false,
                                            crs(square(drawn(2, true))), false);
    return std::tuple(c.nnz(), to_vector(c.graph.entries), to_vector(c.values));
  });
}

/// With 32-bit offsets, which cuSPARSE takes.
TEST(HooksSparse, SpgemmSeesNewValuesInEveryRepeat) {
  using Narrow = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
  using NarrowHandle =
      KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory>;
  const auto narrow = [](const Rows& rows) {
    const auto a = rows.as<CsrMatrix<double, int, int>>();
    return Narrow("a", static_cast<int>(a.row_count()), static_cast<int>(a.column_count()),
                  static_cast<int>(a.entry_count()), a.values(), a.offsets(), a.columns());
  };
  for (const int order : {size, on_host ? 200 : 2100}) {
    const Rows tall{2, std::vector<std::vector<Rows::Entry>>(order, {{0, 1}, {1, 2}})};
    Rows flat{order, {{}, {}}};
    for (int i = 0; i < 2 * order; ++i) flat.rows[i % 2].push_back({i / 2, i % 2 == 0 ? 3.0 : 5.0});
    const Narrow a = narrow(tall);
    const Narrow b = narrow(flat);
    NarrowHandle handle;
    handle.create_spgemm_handle();
    Narrow c;
    KokkosSparse::spgemm_symbolic(handle, a, false, b, false, c);
    for (int repeat = 0; repeat < 6; ++repeat) {
      const bool is_left = hooks::goes_to_cusparse<NarrowHandle> && order == size && repeat >= 3;
      expect_outcome(Call::spgemm_numeric, is_left ? Outcome::slower : Outcome::served,
                     [&] { KokkosSparse::spgemm_numeric(handle, a, false, b, false, c); });
      EXPECT_TRUE(to_vector(c.values) ==
                  std::vector(std::size_t{1} * order * order, 13.0 * (1 << repeat)));
      EXPECT_EQ(to_vector(c.graph.entries).back(), order - 1);
      axpby(Exec(), 2, b.values, 0, b.values);
    }
  }
}

TEST(HooksSparse, Spadd) {
  constexpr int order = 300;  // Its rows are long enough to be served.
  const auto term = [](Index seed, bool is_sorted) {
    Random random(seed);
    Rows rows{order, std::vector<std::vector<Rows::Entry>>(order)};
    for (auto& row : rows.rows) {
      for (Index column = random.below(3); column < order; column += 1 + random.below(3))
        row.push_back({column, static_cast<double>(random.below(9))});
      if (!is_sorted) std::ranges::reverse(row);
    }
    return square(rows);
  };
  for (const bool is_sorted : {false, true}) {
    const auto work = [&](const Phases& first, const Phases& second) {
      const Square a = term(1, is_sorted);
      const Square b = term(2, is_sorted);
      Handle handle;
      handle.create_spadd_handle(is_sorted, is_sorted);
      Square c = with_room(0, order);
      first.analyse_sum(handle, a, b, c);
      std::vector<Rows> sums;
      for (int round = 0; round < 2; ++round) {
        const Square room = with_room(handle.get_spadd_handle()->get_c_nnz());
        c = {order, c.offsets, room.columns, room.values};
        second.add(handle, a, b, c);
        sums.push_back(rows_of(c));
        double_in_place(b);
      }
      return std::pair(sums, c.columns.size());
    };
    for_every_mix(Call::spadd_symbolic, Call::spadd_numeric, work, expect_equal);
  }
}

TEST(HooksSparse, SpaddLeavesShortSortedRows) {
  expect_same(Call::spadd_symbolic, Outcome::slower, [] {
    const Square a = square(drawn(1, true));
    Square c = with_room(a.columns.size());
    Handle handle;
    handle.create_spadd_handle(true, true);
    phases_here.analyse_sum(handle, a, a, c);
    phases_here.add(handle, a, a, c);
    return rows_of(c);
  });
}

TEST(HooksSparse, SpaddServesALongRowOnADevice) {
  constexpr int order = 20'000;
  expect_same(Call::spadd_symbolic, on_host ? Outcome::slower : Outcome::served, [] {
    const Square a = square(diagonal_with_a_full_row(order));
    Square c = with_room(a.columns.size(), order);
    Handle handle;
    handle.create_spadd_handle(true, true);
    phases_here.analyse_sum(handle, a, a, c);
    phases_here.add(handle, a, a, c);
    return rows_of(c);
  });
}

TEST(HooksSparse, SpaddLeavesDuplicates) {
  expect_same(Call::spadd_symbolic, Outcome::pattern, [] {
    const Square a = square({1, {{{0, 1}}}});
    const Square b = square({1, {{{0, 1e20}, {0, -1e20}}}});
    Square c = with_room(1, 1);
    Handle handle;
    handle.create_spadd_handle();
    phases_here.analyse_sum(handle, a, b, c);
    phases_here.add(handle, a, b, c);
    return to_vector(c.values);
  });
}

struct Factored {
  Factored(const Rows& rows, const Phases& first, std::size_t room = 9999, int fill_level = 0)
      : level(fill_level), a(square(rows)), l(with_room(room, a.size)), u(with_room(room, a.size)) {
    handle.create_spiluk_handle(SPILUKAlgorithm::SEQLVLSCHD_TP1, a.size, room, room);
    first.analyse_factors(handle, level, a, l, u);
  }

  /// The sizes, patterns and values.
  std::vector<double> by(const Phases& second) {
    second.factor(handle, level, a, l, u);
    const auto& sizes = *handle.get_spiluk_handle();
    std::vector<double> all;
    const auto append = [&](const auto& numbers) {
      for (const auto number : numbers) all.push_back(static_cast<double>(number));
    };
    append(std::array{sizes.get_nnzL(), sizes.get_nnzU(), sizes.get_num_levels(),
                      sizes.get_level_maxrows()});
    for (const Square& factor : {l, u}) {
      append(to_vector(factor.offsets));
      for (const auto& row : rows_of(factor).rows) {
        for (const auto& [column, value] : row)
          append(std::array{static_cast<double>(column), value.real()});
      }
    }
    return all;
  }

  int level;
  Square a;
  Square l;
  Square u;
  Handle handle;
};

const auto expect_near = [](const auto& found, const auto& expected) {
  EXPECT_THAT(found, Pointwise(DoubleNear(1e-12), expected));
};

TEST(HooksSparse, Spiluk) {
  for (const int level : {0, 1, 2, 3}) {
    const auto work = [&](const Phases& first, const Phases& second) {
      Factored ilu(drawn(1, level % 2 == 1), first, 9999, level);
      ilu.by(second);
      double_in_place(ilu.a);
      return ilu.by(second);
    };
    for_every_mix(Call::spiluk_symbolic, Call::spiluk_numeric, work, expect_near);
  }
}

TEST(HooksSparse, SpilukLeavesWhatKokkosKernelsTreatsOtherwise) {
  const auto factor = [](const Rows& rows) {
    return [=] { return Factored(rows, phases_here).by(phases_here); };
  };
  expect_same(Call::spiluk_numeric, Outcome::singular,
              factor({2, {{{0, 1}, {1, 1}}, {{0, 1}, {1, 1}}}}));
  expect_same(Call::spiluk_symbolic, Outcome::singular, factor({2, {{{0, 2}, {1, 1}}, {{0, 1}}}}));
  expect_same(Call::spiluk_symbolic, Outcome::pattern, factor({2, {{{0, 2}, {0, 2}}, {{1, 1}}}}));
  expect_outcome(Call::spiluk_symbolic, Outcome::pattern, [] {
    Factored({3, {{{0, 2}, {0, 2}, {2, 1}}, {{0, 1}, {1, 1}}, {{2, 1}}}}, phases_here, 99, 1);
  });
  // Ifpack2 tries again with more room.
  expect_outcome(Call::spiluk_symbolic, Outcome::extents, [] {
    EXPECT_THROW(Factored(drawn(1, true), phases_here, 70), std::runtime_error);
  });
}

Rows triangle(Index seed, bool is_lower, bool is_sorted) {
  Rows rows = drawn(seed, is_sorted);
  for (Index i = 0; auto& row : rows.rows) {
    std::erase_if(
        row, [&](const auto& entry) { return is_lower ? entry.column > i : entry.column < i; });
    ++i;
  }
  return rows;
}

std::vector<double> solution(const Phases& phases, Handle& handle, const Square& a) {
  const Array<double> b("b", size);
  const Array<double> x("x", size);
  fill(Exec(), b, 100);
  phases.solve(handle, a, b, x);
  return to_vector(x);
}

TEST(HooksSparse, Sptrsv) {
  for (const auto algorithm : {SPTRSVAlgorithm::SEQLVLSCHD_RP, SPTRSVAlgorithm::SEQLVLSCHD_TP1}) {
    for (const bool is_lower : {false, true}) {
      const auto work = [&](const Phases& first, const Phases& second) {
        const Square a = square(triangle(1, is_lower, true));
        Handle handle;
        handle.create_sptrsv_handle(algorithm, size, is_lower);
        first.analyse_triangle(handle, a);
        const auto levels = handle.get_sptrsv_handle()->get_num_levels();
        solution(second, handle, a);
        double_in_place(a);
        auto x = solution(second, handle, a);
        x.push_back(static_cast<double>(levels));
        return x;
      };
      for_every_mix(Call::sptrsv_symbolic, Call::sptrsv_solve, work, expect_near);
    }
  }
}

TEST(HooksSparse, NoPlanServesAnotherPattern) {
  const auto work = [](const Phases& phases) {
    const Square a = with_room(999);
    const auto overwrite = [&](const Rows& rows) {
      const Square next = square(rows);
      const std::pair<std::size_t, std::size_t> entries(0, next.columns.size());
      Kokkos::deep_copy(a.offsets, next.offsets);
      Kokkos::deep_copy(Kokkos::subview(a.columns, entries), next.columns);
      Kokkos::deep_copy(Kokkos::subview(a.values, entries), next.values);
    };
    std::vector<double> all;
    Handle handle;
    for (const Index seed : {1, 2, 2, 3}) {
      if (seed != 2) handle.create_sptrsv_handle(SPTRSVAlgorithm::SEQLVLSCHD_RP, size, true);
      overwrite(triangle(seed, true, seed != 3));
      phases.analyse_triangle(handle, a);
      overwrite(triangle(seed, true, true));
      std::ranges::copy(solution(phases, handle, a), std::back_inserter(all));
    }
    return all;
  };
  expect_near(work(phases_here), work(unhooked_phases()));
}

TEST(HooksSparse, StateEndsWithItsHandle) {
  const Rows rows = drawn(1, true);
  const auto peak_of = [&](int handles) {
    return measure_memory([&] {
             for (int i = 0; i < handles; ++i) {
               Factored ilu(rows, phases_here);
               ilu.handle.create_sptrsv_handle(SPTRSVAlgorithm::SEQLVLSCHD_RP, size, true);
               phases_here.analyse_triangle(ilu.handle, ilu.l);
               ilu.handle.create_spgemm_handle();
               phases_here.analyse_product(ilu.handle, ilu.a, ilu.a, ilu.l);
               ilu.handle.create_spadd_handle();
               phases_here.analyse_sum(ilu.handle, ilu.a, ilu.a, ilu.u);
             }
           })
        .peak_bytes;
  };
  peak_of(2);
  const Index of_ten = peak_of(10);
  EXPECT_LE(peak_of(1000), of_ten);
}

}  // namespace
}  // namespace longstride::tests
