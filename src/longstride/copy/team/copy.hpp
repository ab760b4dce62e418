#pragma once

#include <algorithm>

#include <longstride/copy/team/copy_chunks.hpp>
#include <longstride/copy/team/permute_boxes.hpp>
#include <longstride/copy/team/transpose_tiles.hpp>
#include <longstride/elementwise/team/map_elements.hpp>

namespace longstride::detail {

/// Chooses the kernel for a copy between disjoint arrays.
template <class Team, class Exec>
void copy_on_device(const Exec& exec, const Array& output, const Array& input) {
  Traversal runs(output, input);
  const Index run_bytes = runs.take_run(output.element_bytes);
  const Index word_bytes = runs.word_bytes(run_bytes);
  Traversal words = runs;
  words.add_innermost({run_bytes / word_bytes, word_bytes, word_bytes});

  // Boxes pay where runs are short and out of order, if there are enough to be worth planning.
  const bool wants_boxes =
      run_bytes < 256 * (word_bytes + 1) &&
      !std::ranges::is_sorted(runs.loops.begin(), runs.loops.begin() + runs.rank, {},
                              &Loop::input_stride) &&
      words.size() >= 256 * Team::processors(exec);

  with_word(word_bytes, [&]<class Word>(Word) {
    const auto launch = [&](const char* label, const auto& kernel) {
      launch_teams<Team>(label, exec, kernel.teams(), kernel);
    };
    const bool can_tile = run_bytes < 64 && changes_layout(words);
    if (wants_boxes && !(can_tile && TransposeTiles<Word>(words).suits(words.size()))) {
      const PermuteBoxes<Word> boxes(words, Team::processors(exec));
      if (boxes.is_within_reach()) return launch("longstride::deep_copy::boxes", boxes);
    }
    if (can_tile) return launch("longstride::deep_copy::tiles", TransposeTiles<Word>(words));
    if (run_bytes >= 64) return copy_chunks(exec, runs, run_bytes);
    map_elements<Word, Word>("longstride::deep_copy::elements", exec, words);
  });
}

}  // namespace longstride::detail
