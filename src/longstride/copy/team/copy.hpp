#pragma once

#include <longstride/copy/team/copy_chunks.hpp>
#include <longstride/copy/team/transpose_tiles.hpp>
#include <longstride/elementwise/team/map_elements.hpp>

namespace longstride::detail {

/// Chooses the kernel for a copy between disjoint arrays.
template <class Team, class Exec>
void copy_on_device(const Exec& exec, const Array& output, const Array& input) {
  Traversal traversal(output, input);
  const Index run_bytes = traversal.take_run(output.element_bytes);
  if (run_bytes >= 64) return copy_chunks(exec, traversal, run_bytes);

  const Index word_bytes = traversal.word_bytes(run_bytes);
  traversal.add_innermost({run_bytes / word_bytes, word_bytes, word_bytes});
  with_word(word_bytes, [&]<class Word>(Word) {
    if (changes_layout(traversal)) {
      const TransposeTiles<Word> kernel(traversal);
      return launch_teams<Team>("longstride::deep_copy::tiles", exec, kernel.teams(), kernel);
    }
    map_elements<Word, Word>("longstride::deep_copy::elements", exec, traversal);
  });
}

}  // namespace longstride::detail
