#pragma once

#include <longstride/spgemm/host/accumulators.hpp>
#include <longstride/spgemm/host/row_sources.hpp>
#include <longstride/spgemm/host/sort_columns.hpp>
#include <longstride/spgemm/tuning.hpp>

namespace longstride::detail::spgemm {

template <class Real>
void add_product(Real& sum, Real a, Real b) {
  sum += a * b;
}

template <class Real>
void add_product(PartsOf<Real>& sum, PartsOf<Real> a, PartsOf<Real> b) {
  sum.real += a.real * b.real - a.imaginary * b.imaginary;
  sum.imaginary += a.real * b.imaginary + a.imaginary * b.real;
}

/// How much of a thread's sums and marks is in use. That part is zero between rows.
struct ClearedPart {
  Index sums = 0;
  Index marks = 0;
};

/// Makes one row of C after another. `entries` are a row's entries of C, of which it has some.
template <class Scalar, class Columns>
class RowMultiplier {
 public:
  RowMultiplier(const Operands& operands, const Csr& c, const ThreadMemory& memory,
                ClearedPart& cleared)
      : a_values_(static_cast<const Scalar*>(operands.a.values)),
        b_values_(static_cast<const Scalar*>(operands.b.values)),
        c_values_(static_cast<Scalar*>(c.values)),
        c_columns_(c.columns),
        sums_(reinterpret_cast<Scalar*>(memory.sums)),
        memory_(memory),
        cleared_(cleared),
        seed_(operands.seed()) {}

  /// A row that is a multiple of one sorted row of B.
  template <bool WritesColumns>
  void scale(const Patterns<Columns>& in, Index a_entry, Span entries) const {
    const Index shift = in.b_row(a_entry).begin - entries.begin;
    const Scalar a_value = a_values_[a_entry];
    Index i = entries.begin;
    do {
      if constexpr (WritesColumns) c_columns_.set(i, in.b_columns[i + shift]);
      Scalar sum{};
      add_product(sum, a_value, b_values_[i + shift]);
      c_values_[i] = sum;
    } while (++i < entries.end);
  }

  /// A row whose columns are in C already.
  template <class Source>
  void add_up(const Source& source, Span entries) const {
    const Span span{c_columns_[entries.begin], c_columns_[entries.end - 1] + 1};
    if (span.size() > memory_.dense_columns) return hash<false>(source, entries, span);
    reach_sums(span.size());
    const Index first = span.begin;
    source.for_each(
        [&, sums = sums_, values = b_values_, columns = source.in.b_columns](Index i, Span theirs) {
          const Scalar a_value = a_values_[i];
          if (source.in.is_run(theirs)) {
            return add_run(sums + (columns[theirs.begin] - first), a_value, values + theirs.begin,
                           theirs.size());
          }
          Index j = theirs.begin;
          for (; j + 1 < theirs.end; j += 2) {
            add_product(sums[columns[j] - first], a_value, values[j]);
            add_product(sums[columns[j + 1] - first], a_value, values[j + 1]);
          }
          if (j < theirs.end) add_product(sums[columns[j] - first], a_value, values[j]);
        });
    gather(entries, first);
  }

  /// Any row, whose columns lie in `span`. With `repeats`, they are those of the row before,
  /// shifted, and the first is span.begin.
  template <class Source>
  void build(const Source& source, Span entries, Span span, bool repeats) const {
    if (repeats || entries.size() == span.size()) {
      if (repeats) {
        const Index shift = span.begin - c_columns_[entries.begin - entries.size()];
        for (Index i = entries.begin; i < entries.end; ++i)
          c_columns_.set(i, c_columns_[i - entries.size()] + shift);
      } else {
        for (Index i = 0; i < span.size(); ++i) c_columns_.set(entries.begin + i, span.begin + i);
      }
      add_up(source, entries);
    } else if (span.size() > memory_.dense_columns) {
      hash<true>(source, entries, span);
    } else {
      reach_sums(span.size());
      reach_marks(span.size());
      if (entries.size() > span.size() / scanned_span_per_entry) {
        find_by_scanning(source, entries, span);
      } else {
        find_by_listing(source, entries, span);
      }
      gather(entries, span.begin);
    }
  }

 private:
  /// A type of its own, so that the compiler knows that a mark is nothing else.
  enum class Mark : std::uint8_t { none, seen };

  struct AddRun {
    template <arch::InstructionSet>
    static void run(Scalar* __restrict sums, Scalar a_value, const Scalar* __restrict values,
                    Index count) {
      for (Index j = 0; j < count; ++j) add_product(sums[j], a_value, values[j]);
    }
  };

  void add_run(Scalar* sums, Scalar a_value, const Scalar* values, Index count) const {
    arch::run_with<AddRun>(instruction_set_, sums, a_value, values, count);
  }

  [[nodiscard]] Mark* marks() const { return reinterpret_cast<Mark*>(memory_.marks); }

  void reach_sums(Index count) const {
    if (count > cleared_.sums)
      std::fill(sums_ + std::exchange(cleared_.sums, count), sums_ + count, Scalar{});
  }

  void reach_marks(Index count) const {
    if (count <= cleared_.marks) return;
    std::fill(marks() + cleared_.marks, marks() + count, Mark::none);
    std::fill(memory_.bitmap + cleared_.marks / 64, memory_.bitmap + ceil_div(count, 64), 0);
    cleared_.marks = count;
  }

  /// Adds each product to the sum at place_of(column).
  template <class Source, class Place>
  void scatter(const Source& source, const Place& place_of) const {
    source.for_each(
        [&, sums = sums_, values = b_values_, columns = source.in.b_columns](Index i, Span theirs) {
          const Scalar a_value = a_values_[i];
          for (Index j = theirs.begin; j < theirs.end; ++j)
            add_product(sums[place_of(columns[j])], a_value, values[j]);
        });
  }

  template <class Source>
  void find_by_scanning(const Source& source, Span entries, Span span) const {
    Mark* seen = marks();
    scatter(source, [=](Index column) {
      seen[column - span.begin] = Mark::seen;
      return column - span.begin;
    });
    for (Index place = 0, i = entries.begin; i < entries.end; ++place) {
      c_columns_.set(i, span.begin + place);
      i += static_cast<Index>(std::exchange(seen[place], Mark::none));
    }
  }

  template <class Source>
  void find_by_listing(const Source& source, Span entries, Span span) const {
    Mark* seen = marks();
    Index* list = memory_.list;
    Index count = 0;
    scatter(source, [=, &count](Index column) {
      const Index place = list[count] = column - span.begin;
      count += 1 - static_cast<Index>(std::exchange(seen[place], Mark::seen));
      return place;
    });
    if (count <= most_ranked_columns) {
      sort_few_columns(list, count);
    } else {
      sort_by_bitmap<tuning::widest_dense_row>(list, count, span.size(), memory_.bitmap);
    }
    for (Index i = 0; i < count; ++i) {
      seen[list[i]] = Mark::none;
      c_columns_.set(entries.begin + i, span.begin + list[i]);
    }
  }

  void gather(Span entries, Index first) const {
    for (Index i = entries.begin; i < entries.end; ++i) {
      c_values_[i] = std::exchange(sums_[c_columns_[i] - first], Scalar{});
    }
  }

  template <bool FindsColumns, class Source>
  void hash(const Source& source, Span entries, Span span) const {
    const ColumnTable table(memory_.keys, entries.size(), seed_);
    reach_sums(table.slots());
    Index* list = memory_.list;
    Index count = 0;
    scatter(source, [&](Index column) {
      if constexpr (FindsColumns) list[count] = column - span.begin;
      const Index slot = table.find(column);
      count += table.occupy(slot, column);
      return slot;
    });
    if constexpr (FindsColumns) {
      if (count <= most_ranked_columns && span.size() <= INT32_MAX) {
        sort_few_columns(list, count);
      } else {
        list = sort_by_digits(list, count, span.size(), memory_.spare);
      }
    }
    for (Index i = entries.begin; i < entries.end; ++i) {
      if constexpr (FindsColumns) c_columns_.set(i, span.begin + *list++);
      c_values_[i] = std::exchange(sums_[table.find(c_columns_[i])], Scalar{});
    }
  }

  const Scalar* a_values_;
  const Scalar* b_values_;
  Scalar* c_values_;
  Columns c_columns_;
  Scalar* sums_;
  ThreadMemory memory_;
  ClearedPart& cleared_;
  std::uint64_t seed_;
  arch::InstructionSet instruction_set_ = arch::best_instruction_set();
};

}  // namespace longstride::detail::spgemm
