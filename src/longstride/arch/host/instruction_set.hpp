#pragma once

#include <cstdint>

namespace longstride::arch {

/// Host code picks one of these at run time, so no -march flag reaches users.
enum class InstructionSet : std::uint8_t { generic, avx2, avx512 };

InstructionSet best_instruction_set();

constexpr int vector_bytes(InstructionSet set) { return 16 << static_cast<int>(set); }

}  // namespace longstride::arch
