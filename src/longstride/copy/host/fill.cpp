#include <algorithm>
#include <array>
#include <cstring>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/copy/host/copy.hpp>
#include <longstride/copy/word.hpp>
#include <longstride/elementwise/host/runs.hpp>

namespace longstride::detail::copy {
namespace {

constexpr const char* label = "longstride::fill::runs";

/// An element repeated over a block that stays in the first-level cache.
class Pattern {
 public:
  Pattern(const std::byte* value, Index element_bytes, Index run_bytes)
      : data_(value), element_bytes_(element_bytes), bytes_(element_bytes) {
    if (2 * element_bytes > capacity) return;
    data_ = block_.data();
    std::memcpy(block_.data(), value, static_cast<std::size_t>(element_bytes));
    for (; bytes_ < run_bytes && 2 * bytes_ <= capacity; bytes_ *= 2) {
      std::memcpy(block_.data() + bytes_, block_.data(), static_cast<std::size_t>(bytes_));
    }
  }

  /// Writes bytes `portion` of a run. Streamed portions end on cache lines, so that none is read.
  void write(std::byte* run, Span portion, bool streaming) const {
    constexpr auto line = static_cast<Index>(arch::cache_line);
    while (portion.size() > 0) {
      const Index phase = portion.begin % element_bytes_;
      std::byte* to = run + portion.begin;
      Index size = std::min(portion.size(), bytes_ - phase);
      if (streaming && size > line && size < portion.size()) {
        size -= reinterpret_cast<std::intptr_t>(to + size) % line;
      }
      if (streaming) {
        arch::stream_bytes(to, data_ + phase, static_cast<std::size_t>(size));
      } else {
        std::memcpy(to, data_ + phase, static_cast<std::size_t>(size));
      }
      portion.begin += size;
    }
    if (streaming) arch::finish_streaming();
  }

 private:
  static constexpr Index capacity = 8192;
  std::array<std::byte, capacity> block_;
  const std::byte* data_;
  Index element_bytes_;
  Index bytes_;
};

template <class Word>
void fill_words(const HostExecutor& host, Traversal outer, const std::byte* value) {
  const Loop inner = outer.take(0);
  Word word;
  std::memcpy(&word, value, sizeof(Word));
  for_each_run(label, host, outer, inner.extent, bytes_of<Word>,
               [word, stride = inner.output_stride](Odometer::Place place, Span portion) {
                 for (Index i = portion.begin; i < portion.end; ++i) {
                   std::memcpy(place.output + i * stride, &word, sizeof(Word));
                 }
               });
}

}  // namespace

void fill_on_host(const HostExecutor& host, const Array& output, const std::byte* value) {
  Traversal outer(output, output);
  const Index run_bytes = outer.take_run(output.element_bytes);
  if (run_bytes == output.element_bytes && outer.word_bytes(run_bytes) == run_bytes) {
    return with_word(run_bytes, [&]<class Word>(Word) { fill_words<Word>(host, outer, value); });
  }
  const Pattern pattern(value, output.element_bytes, run_bytes);
  const bool streaming = streams_runs(outer, run_bytes);
  for_each_run(label, host, outer, run_bytes, 1, [&](Odometer::Place place, Span portion) {
    pattern.write(place.output, portion, streaming);
  });
}

}  // namespace longstride::detail::copy
