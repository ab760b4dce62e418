#pragma once

#include <longstride/base/scaling.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/elementwise/host/runs.hpp>
#include <longstride/vector/squares.hpp>
#include <longstride/vector/summands.hpp>
#include <longstride/vector/tuning.hpp>

namespace longstride::detail::vector {

/// The sum of term(i) over [0, count), in interleaved sums that vector instructions can share.
template <class Sum, class Term>
Sum interleaved_sum(Index count, const Term& term) {
  constexpr int ways = 64 / sizeof(Sum);
  Sum sums[ways] = {};
  Index i = 0;
  for (; count - i >= ways; i += ways) {
    for (int way = 0; way < ways; ++way) sums[way] += term(i + way);
  }
  Sum total{};
  for (; i < count; ++i) total += term(i);
  for (const Sum& sum : sums) total += sum;
  return total;
}

/// Adds a block of one column.
template <class Scalar, bool IsNorm, bool IsContiguous>
[[gnu::noinline]] void add_block(SumFor<Scalar, IsNorm>& sum, const DenseColumns& x,
                                 const DenseColumns& y, Index column, Span rows) {
  if constexpr (IsNorm) {
    using Real = RealOf<Scalar>;
    constexpr int shift = is_complex<Scalar> ? 1 : 0;
    const std::byte* first = x.address(rows.begin, column);
    const auto scaled_by = [&](Real multiplier) {
      return interleaved_sum<Real>(rows.size() << shift, [&](Index part) {
        return squared_size(multiplier *
                            (IsContiguous ? load_value<Real>(first, part)
                                          : load_value<Real>(first + (part >> shift) * x.row_stride,
                                                             part & shift)));
      });
    };
    const Real plain = scaled_by(1);
    const Real multiplier = SumOfSquares<Real>::coefficient_for(plain);
    sum.add(multiplier == 1 ? plain : scaled_by(multiplier), multiplier);
  } else {
    const auto reader = [&](const DenseColumns& from) {
      return [first = from.address(rows.begin, column), stride = from.row_stride](Index i) {
        return load_value<Scalar>(first + i * (IsContiguous ? bytes_of<Scalar> : stride));
      };
    };
    const auto left = reader(x);
    const auto right = reader(y);
    sum += interleaved_sum<Scalar>(rows.size(),
                                   [&](Index i) { return conjugate_if(true, left(i)) * right(i); });
  }
}

/// Adds a block of a row-major x, in the order of its memory.
template <class Scalar, bool IsNorm, bool IsContiguous>
[[gnu::noinline]] void add_rows(SumFor<Scalar, IsNorm>* sums, const DenseColumns& x,
                                const DenseColumns& y, Span rows) {
  using Plain = std::conditional_t<IsNorm, RealOf<Scalar>, Scalar>;
  const auto at = [](const DenseColumns& from, Index row, Index column) {
    return load_value<Scalar>(from.address(row, 0) +
                              column * (IsContiguous ? bytes_of<Scalar> : from.column_stride));
  };
  const auto term = [&](Index row, Index column) -> Plain {
    if constexpr (IsNorm) {
      return squared_size(at(x, row, column));
    } else {
      return conjugate_if(true, at(x, row, column)) * at(y, row, column);
    }
  };
  Plain plain[tuning::host_group_columns] = {};
  Index i = rows.begin;
  for (; rows.end - i >= 4; i += 4) {
    for (Index j = 0; j < x.count; ++j) {
      plain[j] += (term(i, j) + term(i + 1, j)) + (term(i + 2, j) + term(i + 3, j));
    }
  }
  for (; i < rows.end; ++i) {
    for (Index j = 0; j < x.count; ++j) plain[j] += term(i, j);
  }
  for (Index j = 0; j < x.count; ++j) {
    if constexpr (!IsNorm) {
      sums[j] += plain[j];
    } else if (SumOfSquares<Plain>::coefficient_for(plain[j]) == 1) {
      sums[j].add(plain[j], 1);
    } else {
      add_block<Scalar, true, false>(sums[j], x, y, j, rows);
    }
  }
}

/// Adds a block of each of `columns` to a dot product of two types.
template <class Scalar>
[[gnu::noinline]] void add_mixed(Scalar* sums, const Summands& x, const Summands& y, Span rows,
                                 Span columns) {
  const auto widen = [&](const Summands& from, Index column, Scalar* to) {
    with_scalar(from.type, [&]<class Stored>(Stored) {
      if constexpr (FitsIn<Stored, Scalar>) {
        for (Index i = 0; i < rows.size(); ++i)
          to[i] = Scalar(from.load<Stored>(rows.begin + i, column));
      }
    });
  };
  Scalar left[tuning::host_block_rows];
  Scalar right[tuning::host_block_rows];
  for (Index column = columns.begin; column < columns.end; ++column) {
    widen(x, column, left);
    widen(y, column, right);
    sums[column - columns.begin] += interleaved_sum<Scalar>(
        rows.size(), [&](Index i) { return times(conjugate_if(true, left[i]), right[i]); });
  }
}

/// Sums one part of the rows in each of `columns`, which are several only if x is row-major.
template <class Scalar, bool IsNorm>
void sum_part(const Summands& x, const Summands& y, Span rows, Span columns,
              SumFor<Scalar, IsNorm>* sums) {
  if constexpr (!IsNorm) {
    if (x.type != y.type) {
      return for_each_tile(rows, tuning::host_block_rows,
                           [&](Span block) { add_mixed(sums, x, y, block, columns); });
    }
  }
  const auto is_contiguous = [&](Index DenseColumns::* stride) {
    return x.*stride == bytes_of<Scalar> && y.*stride == bytes_of<Scalar>;
  };
  if (x.is_row_major()) {
    const auto add = is_contiguous(&DenseColumns::column_stride) ? add_rows<Scalar, IsNorm, true>
                                                                 : add_rows<Scalar, IsNorm, false>;
    return for_each_tile(rows, tuning::host_block_rows, [&](Span block) {
      add(sums, x.part(columns.begin, columns.size()), y.part(columns.begin, columns.size()),
          block);
    });
  }
  const auto add = is_contiguous(&DenseColumns::row_stride) ? add_block<Scalar, IsNorm, true>
                                                            : add_block<Scalar, IsNorm, false>;
  for_each_tile(rows, tuning::host_block_rows,
                [&](Span block) { add(sums[0], x, y, columns.begin, block); });
}

/// Adds neighbours first, so that the error grows with the logarithm of the count.
template <class Sum>
Sum pairwise_sum(Sum* sums, Index count) {
  for (Index distance = 1; distance < count; distance *= 2) {
    for (Index i = 0; i + distance < count; i += 2 * distance) sums[i] += sums[i + distance];
  }
  return sums[0];
}

/// `results` has one row. For a norm, `y` is `x`.
template <class Scalar, bool IsNorm, class Exec>
void sum_on_host(const Exec& exec, const DenseColumns& results, const Summands& x,
                 const Summands& y, const SharedPool& pool) {
  using Sum = SumFor<Scalar, IsNorm>;
  using namespace tuning;
  const SumGrid grid(x.rows, x.count, x.is_row_major() ? host_group_columns : 1, host_part_rows,
                     host_most_tasks);
  const Index partial_bytes = grid.parts > 1 ? grid.parts * x.count * bytes_of<Sum> : 0;
  const Lease memory = borrow(pool, "longstride::vector::partial_sums", exec, partial_bytes);
  auto* partial = memory.data<Sum>();

  const KokkosHostExecutor<Exec> host(exec);
  const Index tasks = grid.groups * grid.parts;
  const Index workers = host.workers_for(x.rows * x.count, host_grain_bytes / bytes_of<Scalar>);
  host.run_shares("longstride::vector::sum", tasks, smaller(workers, tasks), [&](Span mine) {
    for (Index task = mine.begin; task < mine.end; ++task) {
      const Index part = task % grid.parts;
      const Span columns = tile(x.count, grid.group_columns, task / grid.parts);
      Sum sums[host_group_columns] = {};
      sum_part<Scalar, IsNorm>(x, y, tile(x.rows, grid.part_rows, part), columns, sums);
      for (Index column = columns.begin; column < columns.end; ++column) {
        const Sum& sum = sums[column - columns.begin];
        if (grid.parts == 1) {
          store_result(sum, results.address(0, column));
        } else {
          partial[column * grid.parts + part] = sum;
        }
      }
    }
  });
  for (Index column = 0; grid.parts > 1 && column < x.count; ++column) {
    store_result(pairwise_sum(partial + column * grid.parts, grid.parts),
                 results.address(0, column));
  }
}

}  // namespace longstride::detail::vector
