#include <longstride/base/scalar.hpp>
#include <longstride/deep_copy.hpp>
#include "common/memory.hpp"
#include "generators/random.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {

constexpr int highest_rank = 6;

/// The extents of the result, and the source's stride along each of its axes.
struct Axes {
  int rank = 0;
  Index size = 1;
  Index extents[highest_rank] = {1, 1, 1, 1, 1, 1};
  Index source_strides[highest_rank] = {1, 1, 1, 1, 1, 1};
};

namespace {

Axes axes_of(const std::vector<Index>& extents, const std::vector<Index>& order) {
  if (extents.size() > highest_rank) throw Error("a permutation has at most six axes");
  Axes axes;
  axes.rank = static_cast<int>(extents.size());
  for (int d = 0; d < axes.rank; ++d) {
    axes.extents[d] = extents.at(order.at(d));
    axes.size *= axes.extents[d];
    for (Index later = order[d] + 1; later < axes.rank; ++later)
      axes.source_strides[d] *= extents[later];
  }
  return axes;
}

/// Every rank is a View of the highest, whose last axes have one element.
template <class To, class From>
Call permutation(To* to, const From* from, const Axes& axes) {
  Kokkos::LayoutStride layout;
  for (int d = 0; d < highest_rank; ++d) {
    layout.dimension[d] = axes.extents[d];
    layout.stride[d] = axes.source_strides[d];
  }
  const Index* n = axes.extents;
  const Kokkos::View<To******, Kokkos::LayoutRight, Memory> output(to, n[0], n[1], n[2], n[3], n[4],
                                                                   n[5]);
  const Kokkos::View<const From******, Kokkos::LayoutStride, Memory> input(from, layout);
  return [=] { longstride::deep_copy(Exec(), output, input); };
}

/// Never the poison, which is -1 or NaN.
template <class T>
KOKKOS_FUNCTION T drawn(generators::Random random) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random.bits() >> (65 - 8 * sizeof(T)));
  } else {
    return detail::from_parts<T>({random.signed_fraction(), random.signed_fraction()});
  }
}

template <class T>
void randomize(T* data, Index count) {
  for_all(count, KOKKOS_LAMBDA(Index i) { data[i] = drawn<T>(generators::Random(i)); });
}

/// A thread checks a run of the result, so that it divides only once for many elements.
template <class To, class From>
bool is_permuted(const To* to, const From* from, const Axes& axes) {
  constexpr Index run = device_or_host(16, 1024);
  return count_if(
             detail::ceil_div(axes.size, run), KOKKOS_LAMBDA(Index which) {
               Index place[highest_rank] = {};
               Index source = 0;
               Index rest = which * run;
               for (int d = axes.rank - 1; d >= 0; --d) {
                 place[d] = rest % axes.extents[d];
                 rest /= axes.extents[d];
                 source += place[d] * axes.source_strides[d];
               }
               for (Index i = which * run; i < Kokkos::min((which + 1) * run, axes.size); ++i) {
                 if (to[i] != static_cast<To>(from[source])) return true;
                 for (int d = axes.rank - 1; d >= 0; --d) {
                   source += axes.source_strides[d];
                   if (++place[d] < axes.extents[d]) break;
                   source -= place[d] * axes.source_strides[d];
                   place[d] = 0;
                 }
               }
               return false;
             }) == 0;
}

template <class To, class From = To>
Entrants open_as(const Axes& axes) {
  // The ceiling reads and writes as many bytes in all, so each buffer needs room for the mean.
  const Index mean_bytes = axes.size * (detail::bytes_of<To> + detail::bytes_of<From>) / 2;
  const auto to = make_vector<To>(std::max(axes.size, mean_bytes / detail::bytes_of<To> + 1));
  const auto from = make_vector<From>(std::max(axes.size, mean_bytes / detail::bytes_of<From> + 1));
  randomize(from.data(), static_cast<Index>(from.size()));

  Entrants entrants{{"copy", "longstride", [=] {
                       poison(to.data(), axes.size * detail::bytes_of<To>);
                       return Trial{moving(2 * mean_bytes),
                                    permutation(to.data(), from.data(), axes),
                                    [=] { return is_permuted(to.data(), from.data(), axes); }};
                     }}};
  const auto add_ceiling = [&](const char* name, Trial (*ceiling)(void*, const void*, Index)) {
    entrants.push_back({"copy", name, [to, from, mean_bytes, ceiling] {
                          poison(to.data(), mean_bytes);
                          return ceiling(to.data(), from.data(), mean_bytes);
                        }});
  };
  add_ceiling("contiguous:deep_copy", copy_ceiling);
  if (on_host) add_ceiling("contiguous:memcpy", memcpy_ceiling);
  return entrants;
}

}  // namespace

Entrants open_permutation(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  const Axes axes = axes_of(numbers_in(fields.at(1), 'x'), numbers_in(fields.at(2), ','));
  const std::string& type = fields[0];
  if (type == "1_byte") return open_as<std::int8_t>(axes);
  if (type == "2_bytes") return open_as<std::int16_t>(axes);
  if (type == "4_bytes") return open_as<float>(axes);
  if (type == "8_bytes") return open_as<double>(axes);
  if (type == "16_bytes") return open_as<Kokkos::complex<double>>(axes);
  if (type == "double_to_float") return open_as<float, double>(axes);
  if (type == "float_to_double") return open_as<double, float>(axes);
  throw Error("unknown type " + type);
}

}  // namespace longstride::benchmarks
