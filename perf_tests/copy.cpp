#include <longstride/deep_copy.hpp>
#include "common/memory.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

template <class T>
void number(const Vector<T>& cells) {
  for_all(
      static_cast<Index>(cells.size()), KOKKOS_LAMBDA(Index i) {
        cells(i) = static_cast<T>(i % (sizeof(T) == 1 ? 127 : 16'777'213));
      });
}

template <class T>
struct Arrays {
  explicit Arrays(Index count) : to(make_vector<T>(count)), from(make_vector<T>(count)) {
    number(from);
  }
  Vector<T> to;
  Vector<T> from;
};

template <class To, class From>
Index count_different(const To& to, const From& from) {
  const auto rows = static_cast<Index>(to.extent(0));
  const auto columns = static_cast<Index>(To::rank() > 1 ? to.extent(1) : 1);
  return count_if(
      static_cast<Index>(to.size()), KOKKOS_LAMBDA(Index e) {
        const Index i = e % rows;
        const Index j = e / rows % columns;
        const Index k = e / rows / columns;
        return to.access(i, j, k) != from.access(i, j, k);
      });
}

/// as_output(data) and as_input(data) make the two Views.
template <class T, class AsOutput, class AsInput>
void add_case(Suite& suite, const std::string& name, const char* operation, Index count,
              AsOutput as_output, AsInput as_input, bool is_batch = false) {
  const auto input = suite.input<Arrays<T>>("copy/" + name, count);
  const auto add = [&](const char* contender, auto copy) {
    input.add(operation, contender, [=](Arrays<T>& arrays) {
      const auto to = as_output(arrays.to.data());
      const auto from = as_input(arrays.from.data());
      poison(arrays.to.data(), count * detail::bytes_of<T>);
      const Call call = [=] { copy(to, from); };
      return Trial{is_batch ? Counters{{"calls", calls_per_batch}}
                            : moving(static_cast<Index>(2 * to.size() * sizeof(T))),
                   is_batch ? in_batches(call) : call,
                   [=] { return count_different(to, from) == 0; }};
    });
  };
  add("longstride",
      [](const auto& to, const auto& from) { longstride::deep_copy(Exec(), to, from); });
  add("kokkos", [](const auto& to, const auto& from) { Kokkos::deep_copy(Exec(), to, from); });
  if (is_batch) return;
  input.add(operation, "contiguous", [=](Arrays<T>& arrays) {
    return copy_ceiling(arrays.to.data(), arrays.from.data(),
                        static_cast<Index>(as_output(arrays.to.data()).size() * sizeof(T)));
  });
}

template <class T>
void add_contiguous(Suite& suite, const char* type, const char* operation, Index count,
                    bool is_batch = false) {
  const auto whole = [count](T* data) { return Vector<T>(data, count); };
  add_case<T>(suite, concatenate(type, ":", count), operation, count, whole, whole, is_batch);
}

template <class Data, class From, class... Extents>
void add_layout_change(Suite& suite, const std::string& name, Extents... extents) {
  using T = typename Kokkos::View<Data>::value_type;
  constexpr bool from_left = std::is_same_v<From, LayoutLeft>;
  using To = std::conditional_t<from_left, LayoutRight, LayoutLeft>;
  add_case<T>(
      suite, name + (concatenate("x", extents) + ...).substr(1),
      from_left ? "left_to_right" : "right_to_left", (Index{extents} * ...),
      [=](T* data) { return Kokkos::View<Data, To, Memory>(data, extents...); },
      [=](T* data) { return Kokkos::View<Data, From, Memory>(data, extents...); });
}

/// A row-major array of bytes, into another order of its axes.
void add_permutation(Suite& suite, const std::array<Index, 3>& n, const std::array<int, 3>& order) {
  using Cube = Kokkos::View<std::int8_t***, LayoutRight, Memory>;
  add_case<std::int8_t>(
      suite, concatenate("int8:", n[0], "x", n[1], "x", n[2], ":", order[0], order[1], order[2]),
      "permuted", n[0] * n[1] * n[2],
      [=](std::int8_t* data) { return Cube(data, n[order[0]], n[order[1]], n[order[2]]); },
      [=](std::int8_t* data) { return permuted(Cube(data, n[0], n[1], n[2]), order); });
}

template <class Space>
struct HostAndDevice : Arrays<double> {
  explicit HostAndDevice(Index count)
      : Arrays(count),
        host(detail::allocate_view<Kokkos::View<double*, Space>>("benchmarks::host", Exec(),
                                                                 count)) {}
  Kokkos::View<double*, Space> host;
};

/// The interior of a column-major device array, and a row-major host array. Each direction is
/// checked by copying the other way.
template <class Space>
void add_transfers(Suite& suite, const char* kind) {
  constexpr Index side = 16384;
  constexpr Index inner = side - 2;
  const auto input = suite.input<HostAndDevice<Space>>(
      concatenate("copy/", kind, ":", side, "x", side), side * side);
  for (const bool to_host : {true, false}) {
    const auto add = [&](const char* contender, auto on_device, auto on_host, auto copy) {
      input.add(to_host ? "to_host" : "to_device", contender, [=](HostAndDevice<Space>& data) {
        const auto to = on_device(data.to.data());
        const auto from = on_device(data.from.data());
        const auto host = on_host(data.host.data());
        const Call down = [=] { copy(Exec(), host, from); };
        const Call up = [=] { copy(Exec(), to, host); };
        poison(data.to.data(), side * side * 8);
        longstride::deep_copy(data.host, -1.0);
        if (!to_host) down();
        return Trial{moving(inner * inner * 8), to_host ? down : up, [=] {
                       if (to_host) up();
                       return count_different(to, from) == 0;
                     }};
      });
    };
    add(
        "longstride", [](double* data) { return strided(data + side + 1, inner, 1, inner, side); },
        [](double* data) { return Kokkos::View<double**, LayoutRight, Space>(data, inner, inner); },
        longstride::deep_copy);
    add(
        "contiguous", [](double* data) { return Vector<double>(data, inner * inner); },
        [](double* data) { return Kokkos::View<double*, Space>(data, inner * inner); },
        [](const auto&... arguments) { Kokkos::deep_copy(arguments...); });
  }
}

}  // namespace

void add_copy(Suite& suite) {
  const Index side = device_or_host(16384, 8192);
  const Index tall = device_or_host(100'000'000, 20'000'000);
  const Index edge = device_or_host(640, 400);
  add_contiguous<double>(suite, "double", "contiguous", side * side);
  const auto interior = [side](double* data) {
    const std::pair<Index, Index> inner(1, side - 1);
    return Kokkos::subview(Kokkos::View<double**, LayoutLeft, Memory>(data, side, side), inner,
                           inner);
  };
  add_case<double>(suite, concatenate("double:", side, "x", side), "interior", side * side,
                   interior, interior);
  add_layout_change<double**, LayoutLeft>(suite, "double:", side, side);
  add_layout_change<float**, LayoutLeft>(suite, "float:", side, side);
  add_layout_change<double**, LayoutLeft>(suite, "double:", tall, 3);
  add_layout_change<double**, LayoutRight>(suite, "double:", tall, 3);
  add_layout_change<double***, LayoutLeft>(suite, "double:", edge, edge, edge);
  add_permutation(suite, {side, side, 3}, {2, 0, 1});
  add_permutation(suite, {3, side, side}, {1, 2, 0});
  add_permutation(suite, {edge + 1, edge + 3, edge + 5}, {2, 1, 0});
  add_contiguous<double>(suite, "double", "call", 1000, true);
  if constexpr (!on_host) {
    add_transfers<Kokkos::HostSpace>(suite, "paged");
    add_transfers<Kokkos::SharedHostPinnedSpace>(suite, "pinned");
  }
  for (const Index count : boundary_sizes())
    add_contiguous<std::int8_t>(suite, "int8", "sweep", count);
}

}  // namespace longstride::benchmarks
