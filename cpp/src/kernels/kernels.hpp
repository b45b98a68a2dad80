// The border of the kernels: a table of function pointers over pointers, sizes and strides.
//
// Everything else in this folder is compiled once per instruction set. Kernels are serial, and
// an output's arithmetic does not depend on which other outputs are asked for in the same call,
// so callers may split outputs among threads without changing a bit of the result.
#pragma once

#include <string>
#include <vector>

#include "kernels/arguments.hpp"

namespace latentfit {

// The table for this CPU, or the one that LATENTFIT_ISA names. Throws std::invalid_argument if
// that is unknown or this CPU lacks it.
const Kernels& kernels();

// Instruction sets that this binary holds and this CPU runs, the best last.
std::vector<std::string> available_instruction_sets();

}  // namespace latentfit
