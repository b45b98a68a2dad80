# Compiles cpp/src/kernels once per instruction set, into latentfit_core.

function(latentfit_add_kernels isa)
  set(target latentfit_kernels_${isa})
  add_library(${target} OBJECT cpp/src/kernels/table.cpp cpp/src/kernels/factorizations.cpp)
  target_link_libraries(${target} PRIVATE latentfit_options)
  # Each copy has namespaces of its own, Eigen's too, or the linker would merge their templates.
  target_compile_definitions(${target} PRIVATE LF_ISA=${isa} Eigen=lf_eigen_${isa} NDEBUG)
  target_compile_options(${target} PRIVATE ${ARGN})
  # They are optimised in any build type, so that no inline function of the standard library is left
  # to merge. Under the sanitizers that would take many minutes.
  if(LATENTFIT_WIDE_KERNELS AND NOT LATENTFIT_SANITIZE AND NOT MSVC)
    target_compile_options(${target} PRIVATE -O3)
  endif()
  # GCC on Windows spills wide registers to a stack that it has not aligned for them.
  if(ARGN AND MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
  target_sources(latentfit_core PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

latentfit_add_kernels(baseline)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !(defined(__x86_64__) || defined(_M_X64)) || defined(_M_ARM64EC)
  #error
  #endif
  int main() {}" LATENTFIT_X86)

if(LATENTFIT_X86 AND LATENTFIT_WIDE_KERNELS)
  target_compile_definitions(latentfit_core PRIVATE LF_X86)
  if(MSVC)
    latentfit_add_kernels(avx2 /arch:AVX2)
    latentfit_add_kernels(avx512 /arch:AVX512)
  else()
    latentfit_add_kernels(avx2 -mavx2 -mfma)
    # GCC 12 warns, wrongly, about its own AVX-512 intrinsics.
    latentfit_add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mfma
      "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
    if(LATENTFIT_SANITIZE)
      # Instrumenting Eigen's unrolled AVX-512 solvers takes Clang minutes and gigabytes.
      set_source_files_properties(cpp/src/kernels/factorizations.cpp PROPERTIES COMPILE_OPTIONS
        $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,latentfit_kernels_avx512>:-fno-sanitize=all>)
    endif()
  endif()
endif()
