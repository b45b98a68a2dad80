// One vector register of doubles, for the instruction set that this file is compiled for.
//
// The register-tiled loops need masked tails and fixed summation orders, which Eigen's public
// interface does not give. The `count` overloads touch only the first `count` elements.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "support/views.hpp"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#if defined(__GNUC__)
#define LF_UNROLL _Pragma("GCC unroll 16")
#else
#define LF_UNROLL
#endif

namespace latentfit::LF_ISA {

#if defined(__AVX2__)
// Element i is the sum of the i-th argument.
LF_INLINE __m256d fold4(__m256d a, __m256d b, __m256d c, __m256d d) {
  const __m256d ab = _mm256_add_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
  const __m256d cd = _mm256_add_pd(_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d));
  return _mm256_add_pd(_mm256_permute2f128_pd(ab, cd, 0x21), _mm256_blend_pd(ab, cd, 0xc));
}

// out[j][i] = in[i][j], over 4 x 4.
LF_INLINE void transpose4(const double* const* in, Index column, double* out, Index stride) {
  const auto pair = [&](int i, int j) {
    return _mm256_loadu2_m128d(in[i + 2] + column + j, in[i] + column + j);
  };
  for (int j = 0; j < 4; j += 2) {
    _mm256_storeu_pd(out + j * stride, _mm256_unpacklo_pd(pair(0, j), pair(1, j)));
    _mm256_storeu_pd(out + (j + 1) * stride, _mm256_unpackhi_pd(pair(0, j), pair(1, j)));
  }
}
#else
LF_INLINE void transpose4(const double* const* in, Index column, double* out, Index stride) {
  for (int j = 0; j < 4; ++j) {
    for (int i = 0; i < 4; ++i) out[j * stride + i] = in[i][column + j];
  }
}
#endif

#if defined(__AVX512F__)

using Pack = __m512d;
constexpr Index kLanes = 8;
constexpr int kRegisters = 32;
constexpr char kName[] = "avx512";

LF_INLINE __mmask8 mask(Index count) { return __mmask8((1u << count) - 1); }
LF_INLINE Pack splat(double x) { return _mm512_set1_pd(x); }
LF_INLINE Pack get(const double* x) { return _mm512_loadu_pd(x); }
LF_INLINE Pack get(const float* x) { return _mm512_cvtps_pd(_mm256_loadu_ps(x)); }
LF_INLINE Pack get(const double* x, Index count) { return _mm512_maskz_loadu_pd(mask(count), x); }
LF_INLINE void put(double* x, Pack a) { _mm512_storeu_pd(x, a); }
LF_INLINE void put(double* x, Pack a, Index count) { _mm512_mask_storeu_pd(x, mask(count), a); }
LF_INLINE Pack sub(Pack a, Pack b) { return _mm512_sub_pd(a, b); }
LF_INLINE Pack mul(Pack a, Pack b) { return _mm512_mul_pd(a, b); }
LF_INLINE Pack madd(Pack a, Pack b, Pack c) { return _mm512_fmadd_pd(a, b, c); }
LF_INLINE void sum4(Pack a, Pack b, Pack c, Pack d, double* out) {
  const auto half = [](Pack x) {
    return _mm256_add_pd(_mm512_castpd512_pd256(x), _mm512_extractf64x4_pd(x, 1));
  };
  _mm256_storeu_pd(out, fold4(half(a), half(b), half(c), half(d)));
}

#elif defined(__AVX2__)

using Pack = __m256d;
constexpr Index kLanes = 4;
constexpr int kRegisters = 16;
constexpr char kName[] = "avx2";

LF_INLINE __m256i mask(Index count) {
  return _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3));
}
LF_INLINE Pack splat(double x) { return _mm256_set1_pd(x); }
LF_INLINE Pack get(const double* x) { return _mm256_loadu_pd(x); }
LF_INLINE Pack get(const float* x) { return _mm256_cvtps_pd(_mm_loadu_ps(x)); }
LF_INLINE Pack get(const double* x, Index count) { return _mm256_maskload_pd(x, mask(count)); }
LF_INLINE void put(double* x, Pack a) { _mm256_storeu_pd(x, a); }
LF_INLINE void put(double* x, Pack a, Index count) { _mm256_maskstore_pd(x, mask(count), a); }
LF_INLINE Pack sub(Pack a, Pack b) { return _mm256_sub_pd(a, b); }
LF_INLINE Pack mul(Pack a, Pack b) { return _mm256_mul_pd(a, b); }
LF_INLINE Pack madd(Pack a, Pack b, Pack c) { return _mm256_fmadd_pd(a, b, c); }
LF_INLINE void sum4(Pack a, Pack b, Pack c, Pack d, double* out) { put(out, fold4(a, b, c, d)); }

#else

using Pack = Eigen::Array2d;
constexpr Index kLanes = 2;
#if defined(__aarch64__) || defined(_M_ARM64)
constexpr int kRegisters = 32;
constexpr char kName[] = "neon";
#elif defined(__x86_64__) || defined(_M_X64)
constexpr int kRegisters = 16;
constexpr char kName[] = "sse2";
#else
constexpr int kRegisters = 16;
constexpr char kName[] = "generic";
#endif

LF_INLINE Pack splat(double x) { return Pack::Constant(x); }
LF_INLINE Pack get(const double* x) { return Pack::Map(x); }
LF_INLINE Pack get(const float* x) { return {double(x[0]), double(x[1])}; }
LF_INLINE Pack get(const double* x, Index count) { return {x[0], count > 1 ? x[1] : 0.0}; }
LF_INLINE void put(double* x, const Pack& a) { Pack::Map(x) = a; }
LF_INLINE void put(double* x, const Pack& a, Index count) {
  x[0] = a[0];
  if (count > 1) x[1] = a[1];
}
LF_INLINE Pack sub(const Pack& a, const Pack& b) { return a - b; }
LF_INLINE Pack mul(const Pack& a, const Pack& b) { return a * b; }
LF_INLINE Pack madd(const Pack& a, const Pack& b, const Pack& c) { return a * b + c; }
LF_INLINE void sum4(const Pack& a, const Pack& b, const Pack& c, const Pack& d, double* out) {
  out[0] = a.sum();
  out[1] = b.sum();
  out[2] = c.sum();
  out[3] = d.sum();
}

#endif

// Asks for the cache line `ahead` doubles on, which need not exist.
LF_INLINE void prefetch([[maybe_unused]] const void* x, [[maybe_unused]] Index ahead) {
#if defined(__GNUC__)
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(x) + 8 * ahead));
#endif
}

// Stands for the element count of a whole register, so that one loop body serves the tail too.
struct Whole {};
LF_INLINE Pack get(const double* x, Whole) { return get(x); }
LF_INLINE Pack get(const float* x, Whole) { return get(x); }
LF_INLINE Pack get(const float* x, Index count) {
  float some[kLanes] = {};
  for (Index j = 0; j < count; ++j) some[j] = x[j];
  return get(some);
}
LF_INLINE void put(double* x, const Pack& a, Whole) { put(x, a); }

// Calls body(j, count) for each register's worth of [0, size).
template <class Body>
LF_INLINE void for_packs(Index size, const Body& body) {
  Index j = 0;
  for (; j + kLanes <= size; j += kLanes) body(j, Whole{});
  if (j < size) body(j, size - j);
}

LF_INLINE constexpr Index least(Index a, Index b) { return a < b ? a : b; }

// Eigen views of aligned vectors that are padded to whole cache lines, and so have no tail.
LF_INLINE auto padded(double* x, Index size) {
  return Eigen::ArrayXd::MapAligned(x, round_up(size, kLine));
}
LF_INLINE auto padded(const double* x, Index size) {
  return Eigen::ArrayXd::MapAligned(x, round_up(size, kLine));
}

}  // namespace latentfit::LF_ISA
