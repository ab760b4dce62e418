#pragma once

#include <longstride/copy/team/copy_chunks.hpp>
#include <longstride/copy/team/transpose_sheets.hpp>
#include <longstride/copy/team/transpose_tiles.hpp>
#include <longstride/elementwise/team/map_elements.hpp>

namespace longstride::detail::copy {

/// Chooses the kernel for a copy between disjoint arrays.
template <class Team, class Exec>
void copy_on_device(const Exec& exec, const Array& output, const Array& input) {
  Traversal runs(output, input);
  const Index run_bytes = runs.take_run(output.element_bytes);
  const Index word_bytes = runs.word_bytes(run_bytes);
  Traversal words = runs;
  words.add_innermost({run_bytes / word_bytes, word_bytes, word_bytes});

  // Long runs are fast in any order.
  const bool wants_tiles =
      run_bytes < 256 * (word_bytes + 1) && is_worth_tiles(words, Team::processors(exec));
  if (!wants_tiles && run_bytes >= 64) return copy_chunks(exec, runs, run_bytes);

  with_word(word_bytes, [&]<class Word>(Word) {
    constexpr const char* label = "longstride::deep_copy::boxes";
    if (!wants_tiles)
      return map_elements<Word, Word>("longstride::deep_copy::elements", exec, words);
    if constexpr (sizeof(Word) < 4) {
      if (has_dense_lines(words, word_bytes)) {
        const Sheets sheets(words, word_bytes);
        if (is_worth_sheets(sheets, word_bytes, Team::processors(exec)))
          return transpose_sheets<Team, Word>(exec, sheets);
        return transpose_tiles<Team, Word, Word, true>(label, exec, words);
      }
    }
    transpose_tiles<Team, Word, Word>(label, exec, words);
  });
}

}  // namespace longstride::detail::copy
