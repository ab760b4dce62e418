#pragma once

// The nanoseconds that a team of a batch kernel costs its processor. They are fitted to choose well
// on an H100 and an H200, and overstate interleaved batches a little. Work, memory and delays
// overlap, but not perfectly.

namespace longstride::detail::gemm::batch_costs {

// Work. Instructions are those of a warp.
inline constexpr double step = 141;
inline constexpr double line_set_up = 2.4;  ///< A row or a column of a share, in each step.
inline constexpr double float_multiply_add = 0.124;
inline constexpr double double_multiply_add = 0.17;
inline constexpr double mma = 1.95;
inline constexpr double operand_byte = 0.047;
inline constexpr double staged_byte = 0.0115;
/// An element that is widened costs as much as so many staged ones.
inline constexpr double conversion_factor = 4;

// Memory. A line holds one element of each matrix that a team takes of an interleaved batch.
inline constexpr double memory_byte = 0.0301;
inline constexpr double unstaged_result = 0.106;
inline constexpr double read_line = 0.082;
inline constexpr double ragged_read_line = 0.58;  ///< These two are added to that.
inline constexpr double read_sector = 0.37;
inline constexpr double written_line = 0.28;
inline constexpr double written_line_byte = 0.022;
inline constexpr double ragged_written_line = 3.9;
inline constexpr double ragged_line_round = 0.39;  ///< Its neighbours come later.
inline constexpr double short_ragged_line = 0.47;
inline constexpr int long_line_bytes = 256;

// Delays, which the teams of a processor meet at the same time.
inline constexpr double lone_stage_delay = 1800;
inline constexpr double stage_delay = 790;
inline constexpr double round_delay = 860;
inline constexpr double multiply_add_delay = 1.16;
inline constexpr double mma_delay = 13;
inline constexpr double loaded_byte_delay = 0.079;

}  // namespace longstride::detail::gemm::batch_costs
