#pragma once

// Copies and fills that go element by element, and so are compiled where they are called.

#include <vector>

#include <longstride/copy/element_types.hpp>
#include <longstride/copy/host/tiles.hpp>
#include <longstride/copy/team/convert.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/core/host_memory.hpp>
#include <longstride/elementwise/host/runs.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::copy {

class CallingThread final : public HostExecutor {
 public:
  [[nodiscard]] Index concurrency() const override { return 1; }

 private:
  void run_erased(const char*, Index count, const std::function<void(Index)>& task) const override {
    for (Index which = 0; which < count; ++which) task(which);
  }
};

template <class To, class From>
void assign_runs(const char* label, const HostExecutor& host, Traversal traversal) {
  const Loop inner = traversal.take(0);
  const auto assign_run = [inner](Odometer::Place place, Span portion) {
    auto* to = reinterpret_cast<To*>(place.output);
    const auto* from = reinterpret_cast<const From*>(place.input);
    const Index to_step = inner.output_stride / bytes_of<To>;
    const Index from_step = inner.input_stride / bytes_of<From>;
    for (Index i = portion.begin; i < portion.end; ++i) {
      if constexpr (CastFrom<To, From>) {
        to[i * to_step] = static_cast<To>(from[i * from_step]);
      } else {
        to[i * to_step] = from[i * from_step];
      }
    }
  };
  for_each_run(label, host, traversal, inner.extent, bytes_of<To>, assign_run);
}

template <class To, class From, class Exec>
void assign_on_host(const char* label, const Exec& exec, const Traversal& traversal) {
  if constexpr (std::is_trivially_destructible_v<To>) {
    assign_runs<To, From>(label, KokkosHostExecutor<Exec>(exec), traversal);
  } else {
    // An element may free a View, and that fence would wait for the very kernel it is in.
    exec.fence(label);
    assign_runs<To, From>(label, CallingThread(), traversal);
  }
}

template <class To, class From>
struct AssignElements {
  Odometer odometer;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const auto place = odometer(position);
    const auto& from = *reinterpret_cast<const From*>(place.input);
    if constexpr (CastFrom<To, From>) {
      *reinterpret_cast<To*>(place.output) = static_cast<To>(from);
    } else {
      *reinterpret_cast<To*>(place.output) = from;
    }
  }
};

template <class To, class From>
void convert_line(std::byte* to, Index stride, const std::byte* from, Index count) {
  auto* outputs = reinterpret_cast<To*>(to);
  const auto* inputs = reinterpret_cast<const From*>(from);
  const Index step = stride / bytes_of<To>;
  if (step == 1) {
    for (Index i = 0; i < count; ++i) outputs[i] = static_cast<To>(inputs[i]);
  } else {
    for (Index i = 0; i < count; ++i) outputs[i * step] = static_cast<To>(inputs[i]);
  }
}

/// Copies between disjoint arrays whose elements do not move as bytes.
template <class To, class From, class Exec>
void convert(const Exec& exec, const Array& output, const Array& input) {
  constexpr const char* label = "longstride::deep_copy::convert";
  const Traversal traversal(output, input);
  if constexpr (runs_on_host<Exec>) {
    if constexpr (PlainCopy<To, From> && std::is_trivially_destructible_v<To> &&
                  larger(alignof(To), alignof(From)) <= alignof(Chunk)) {
      const Conversion conversion{bytes_of<To>, bytes_of<From>, convert_line<To, From>};
      if (copy_in_tiles(KokkosHostExecutor<Exec>(exec), traversal, conversion)) return;
    }
    assign_on_host<To, From>(label, exec, traversal);
  } else if constexpr (PlainCopy<To, From>) {
    convert_on_device<FormOf<Exec>, To, From>(label, exec, traversal);
  } else {
    for_each_index(label, exec, traversal.size(), AssignElements<To, From>{Odometer(traversal)});
  }
}

/// The same for host arrays that overlap. A copy of the input's bytes would not do: its elements
/// may own memory that the assignments free.
template <class To, class From, class Exec>
void convert_through_copies(const Exec& exec, const Array& output, const Array& input) {
  if constexpr (std::is_copy_constructible_v<From>) {
    exec.fence("longstride::deep_copy::temporary");
    guard_host_memory("deep_copy", [&] {
      const Odometer odometer(Traversal(input, input));
      std::vector<From> copies;
      copies.reserve(static_cast<std::size_t>(input.size()));
      for (Index i = 0, size = input.size(); i < size; ++i) {
        copies.push_back(*reinterpret_cast<const From*>(odometer(i).input));
      }
      convert<To, From>(exec, output, input.packed_at(reinterpret_cast<std::byte*>(copies.data())));
    });
  } else {
    throw OverlapError("longstride::deep_copy: the Views (" + input.shape() +
                       ") overlap, and their elements have no copy constructor");
  }
}

template <class T>
struct AssignValue {
  Odometer odometer;
  T value;

  KOKKOS_FUNCTION void operator()(Index position) const {
    *reinterpret_cast<T*>(odometer(position).output) = value;
  }
};

template <class T, class Exec>
void assign_value(const Exec& exec, const Array& output, const T& value) {
  constexpr const char* label = "longstride::fill::assign";
  if constexpr (runs_on_host<Exec>) {
    Array repeated = output;
    repeated.data = reinterpret_cast<std::byte*>(const_cast<T*>(std::addressof(value)));
    repeated.stride = {};
    assign_on_host<T, T>(label, exec, Traversal(output, repeated));
  } else {
    const Traversal traversal(output, output);
    for_each_index(label, exec, traversal.size(), AssignValue<T>{Odometer(traversal), value});
  }
}

}  // namespace longstride::detail::copy
