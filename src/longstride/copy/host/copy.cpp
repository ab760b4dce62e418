#include <longstride/copy/host/copy.hpp>

#include <cstring>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/copy/host/tiles.hpp>
#include <longstride/copy/word.hpp>
#include <longstride/elementwise/host/runs.hpp>

namespace longstride::detail::copy {
namespace {

void copy_runs(const HostExecutor& host, const Traversal& outer, Index run_bytes) {
  const bool streaming = streams_runs(outer, run_bytes);
  for_each_run("longstride::deep_copy::runs", host, outer, run_bytes, 1,
               [streaming](Odometer::Place place, Span portion) {
                 std::byte* to = place.output + portion.begin;
                 const std::byte* from = place.input + portion.begin;
                 if (streaming) {
                   arch::stream_bytes(to, from, static_cast<std::size_t>(portion.size()));
                   arch::finish_streaming();
                 } else {
                   std::memcpy(to, from, static_cast<std::size_t>(portion.size()));
                 }
               });
}

template <class Word>
void copy_words(const HostExecutor& host, Traversal outer) {
  const Loop inner = outer.take(0);
  for_each_run("longstride::deep_copy::elements", host, outer, inner.extent, bytes_of<Word>,
               [inner](Odometer::Place place, Span portion) {
                 copy_strided<Word>(place.output + portion.begin * inner.output_stride,
                                    inner.output_stride,
                                    place.input + portion.begin * inner.input_stride,
                                    inner.input_stride, portion.size());
               });
}

}  // namespace

void copy_on_host(const HostExecutor& host, const Array& output, const Array& input) {
  Traversal traversal(output, input);
  if (copy_in_tiles(host, traversal, {output.element_bytes, input.element_bytes, nullptr})) return;
  const Index run_bytes = traversal.take_run(output.element_bytes);
  const bool is_word = run_bytes <= 16 && (run_bytes & (run_bytes - 1)) == 0;
  if (!is_word) return copy_runs(host, traversal, run_bytes);
  with_word(run_bytes, [&]<class Word>(Word) { copy_words<Word>(host, traversal); });
}

}  // namespace longstride::detail::copy
