#include <longstride/fill.hpp>

#include "common/memory.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {

template <int Count, class Part>
struct Record {
  Part part[Count];
};

namespace {

template <class T>
struct Cells {
  explicit Cells(Index count) : view(make_vector<T>(count)) {}
  Vector<T> view;
};

template <class T>
KOKKOS_FUNCTION bool same_bytes(const T& a, const T& b) {
  bool same = true;
  for (std::size_t i = 0; i < sizeof(T); ++i)
    same &= reinterpret_cast<const char*>(&a)[i] == reinterpret_cast<const char*>(&b)[i];
  return same;
}

template <class T>
Index count_equal(const Vector<T>& cells, T value) {
  return count_if(
      static_cast<Index>(cells.size()),
      KOKKOS_LAMBDA(Index i) { return same_bytes(cells(i), value); });
}

/// select(cells) is the View to fill.
template <class T, class Select>
void add_case(Suite& suite, const std::string& name, const char* operation, Index count, T value,
              Select select, bool is_batch = false) {
  const auto input = suite.input<Cells<T>>("fill/" + name, count);
  const auto add = [&](const char* contender, auto fill_view) {
    input.add(operation, contender, [=](Cells<T>& cells) {
      const auto& view = select(cells.view);
      const auto size = static_cast<Index>(view.size());
      poison(cells.view.data(), count * detail::bytes_of<T>);
      const Call call = [=] { fill_view(view); };
      return Trial{
          is_batch ? Counters{{"calls", calls_per_batch}} : moving(size * detail::bytes_of<T>),
          is_batch ? in_batches(call) : call,
          [&cells, value, size] { return count_equal(cells.view, value) == size; }};
    });
  };
  add("longstride", [value](const auto& view) { fill(Exec(), view, value); });
  add("kokkos", [value](const auto& view) { Kokkos::deep_copy(Exec(), view, value); });
  if (is_batch) return;
  input.add(operation, "memset", [=](Cells<T>& cells) {
    return memset_ceiling(cells.view.data(),
                          static_cast<Index>(select(cells.view).size() * sizeof(T)));
  });
}

template <class T>
void add_contiguous(Suite& suite, const char* type, Index device_count, T value) {
  const Index count = device_or_host(device_count, device_count / 8);
  add_case(suite, concatenate(type, ":", count), "contiguous", count, value, std::identity());
}

}  // namespace

void add_fill(Suite& suite) {
  add_contiguous<int>(suite, "int32", 1'960'173'568, 4);
  add_contiguous<int>(suite, "int32_zero", 1'960'173'568, 0);
  add_contiguous<std::int8_t>(suite, "int8", 5'000'000'000, 4);
  add_contiguous<std::int16_t>(suite, "int16", 3'000'000'000, 4);
  add_contiguous<double>(suite, "double", 1'000'000'000, 4.5);
  add_contiguous(suite, "complex128", 500'000'000, Kokkos::complex<double>(4, 5));
  add_contiguous(suite, "3_bytes", 2'000'000'000, Record<3, char>{{1, 2, 3}});
  add_contiguous(suite, "24_bytes", 300'000'000, Record<3, double>{{1, 2, 3}});

  const Index side = device_or_host(16384, 8192);
  add_case(suite, concatenate("double:", side, "x", side), "interior", side * side, 4.5,
           [side](const Vector<double>& cells) {
             const std::pair<Index, Index> inner(1, side - 1);
             return Kokkos::subview(
                 Kokkos::View<double**, Kokkos::LayoutLeft, Memory>(cells.data(), side, side),
                 inner, inner);
           });
  add_case(suite, "double:1000", "call", 1000, 4.5, std::identity(), true);
  for (const Index count : boundary_sizes()) {
    add_case<std::int8_t>(suite, concatenate("int8:", count), "sweep", count, 4, std::identity());
  }
}

}  // namespace longstride::benchmarks
