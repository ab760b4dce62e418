#include <longstride/elementwise/bytes.hpp>

#include <longstride/copy/host/copy.hpp>
#include <longstride/copy/team/copy.hpp>
#include <longstride/copy/team/fill.hpp>
#include <longstride/core/forms.hpp>

namespace longstride::detail {

template <class Exec>
void fill_bytes(const Exec& exec, const Array& output, const std::byte* value) {
  if (output.size() == 0) return;
  if constexpr (runs_on_host<Exec>) {
    copy::fill_on_host(KokkosHostExecutor<Exec>(exec), output, value);
  } else {
    copy::fill_on_device(exec, output, value);
  }
}

template <class Exec>
void copy_bytes(const Exec& exec, const Array& output, const Array& input) {
  if (output.size() == 0) return;
  if constexpr (runs_on_host<Exec>) {
    copy::copy_on_host(KokkosHostExecutor<Exec>(exec), output, input);
  } else {
    copy::copy_on_device<FormOf<Exec>>(exec, output, input);
  }
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                     \
  template void fill_bytes(const Exec&, const Array&, const std::byte*); \
  template void copy_bytes(const Exec&, const Array&, const Array&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
