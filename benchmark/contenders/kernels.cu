// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The workloads as CUDA C++ programmers write them: atomicAdd in its widest
// form, and compare-and-swap where there is no atomic. ROW and SIDE come from
// the command line.

#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define FOR_EACH(i, count)                                                     \
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < (count);        \
       i += gridDim.x * blockDim.x)

template <typename To, typename From>
__device__ To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// Replaces a value through the word that holds it, unless it would not change.
template <typename Bits, typename T, typename Function>
__device__ void update(T *address, Function function) {
  unsigned offset = reinterpret_cast<uintptr_t>(address) % 4 / sizeof(T);
  auto *word = reinterpret_cast<unsigned *>(address - offset);
  unsigned shift = 8 * sizeof(T) * offset;
  unsigned seen = __ldcg(word), expected;
  do {
    expected = seen;
    Bits old = expected >> shift;
    unsigned change = old ^ bitCast<Bits>(function(bitCast<T>(old)));
    if (!change)
      return;
    seen = atomicCAS(word, expected, expected ^ change << shift);
  } while (seen != expected);
}

template <typename T>
__device__ void add(T *address, T value) {
#if __CUDA_ARCH__ < 900
  if constexpr (sizeof(T) > 4 && !__is_same(T, unsigned long long)) {
    for (unsigned lane = 0; lane < sizeof(T) / 4; ++lane)
      atomicAdd(&address->x + lane, (&value.x)[lane]);
  } else
#endif
    atomicAdd(address, value);
}

// A scalar 16-bit atomicAdd is a loop, so add zero to the neighbour as well.
// PyTorch's allocator pads every tensor, so the neighbour exists.
template <typename Pair, typename T>
__device__ void addPacked(T *address, T value) {
  unsigned isHigh = reinterpret_cast<uintptr_t>(address) / 2 % 2;
  unsigned pair = unsigned(bitCast<uint16_t>(value)) << 16 * isHigh;
  atomicAdd(reinterpret_cast<Pair *>(address - isHigh), bitCast<Pair>(pair));
}

__device__ void addByte(int8_t *address, int8_t value) {
  update<uint8_t>(address, [=](int8_t old) { return int8_t(old + value); });
}

__device__ void multiply(float *address, float value) {
  update<unsigned>(address, [=](float old) { return old * value; });
}

__device__ void maxFloat(float *address, float value) {
  update<unsigned>(address, [=](float old) { return fmaxf(old, value); });
}

__device__ void maxHalf(half *address, half value) {
  update<uint16_t>(address, [=](half old) { return __hmax(old, value); });
}

// Positive floats are ordered as integers, and negative ones in reverse.
__device__ void maxByIntegers(float *address, float value) {
  if (int bits = bitCast<int>(value); bits >= 0)
    atomicMax(reinterpret_cast<int *>(address), bits);
  else
    atomicMin(reinterpret_cast<unsigned *>(address), unsigned(bits));
}

#define SCATTER(name, T, apply)                                                \
  KERNEL name(T *out, const int *__restrict__ indices,                         \
              const T *__restrict__ values, unsigned count) {                  \
    FOR_EACH(i, count) { apply(out + indices[i], values[i]); }                 \
  }

SCATTER(add_f32, float, add)
SCATTER(add_bf16, nv_bfloat16, add)
SCATTER(add_bf16_packed, nv_bfloat16, addPacked<nv_bfloat162>)
SCATTER(add_i64, unsigned long long, add)
SCATTER(add_i8, int8_t, addByte)
SCATTER(add_c64, float2, add)
SCATTER(max_f32, float, maxFloat)
SCATTER(max_f32_by_integers, float, maxByIntegers)
SCATTER(max_f16, half, maxHalf)
SCATTER(mul_f32, float, multiply)

#define EMBEDDING(name, Vector, lanes)                                         \
  KERNEL name(Vector *table, const int *__restrict__ tokens,                   \
              const Vector *__restrict__ gradients, unsigned count) {          \
    constexpr unsigned width = ROW / lanes;                                    \
    FOR_EACH(i, count / lanes) {                                               \
      add(table + tokens[i / width] * width + i % width, gradients[i]);        \
    }                                                                          \
  }

EMBEDDING(embedding_f32, float, 1)
EMBEDDING(embedding_f32x4, float4, 4)
EMBEDDING(embedding_bf16x2, nv_bfloat162, 2)

KERNEL histogram(int *counts, const int *__restrict__ samples, unsigned count) {
  FOR_EACH(i, count) { atomicAdd(counts + samples[i], 1); }
}

// The compiler combines these atomics across a warp, as their address is fixed.
KERNEL compact(float *out, int *length, const float *__restrict__ values,
               unsigned count) {
  FOR_EACH(i, count) {
    if (float value = values[i]; value > 0)
      out[atomicAdd(length, 1)] = value;
  }
}

struct Neighbours {
  unsigned pixels[2];
  float weights[2];

  __device__ Neighbours(unsigned pixel, unsigned side) {
    float position = fmaxf((pixel + 0.5f) * side / SIDE - 0.5f, 0);
    pixels[0] = position;
    pixels[1] = min(pixels[0] + 1, side - 1);
    weights[1] = position - pixels[0];
    weights[0] = 1 - weights[1];
  }
};

#define UPSAMPLE(name, apply)                                                  \
  KERNEL name(half *small, const half *__restrict__ large, unsigned count,     \
              unsigned side) {                                                 \
    FOR_EACH(i, count) {                                                       \
      half *plane = small + i / (SIDE * SIDE) * side * side;                   \
      Neighbours y(i / SIDE % SIDE, side), x(i % SIDE, side);                  \
      float gradient = large[i];                                               \
      for (int row = 0; row < 2; ++row)                                        \
        for (int column = 0; column < 2; ++column)                             \
          apply(plane + y.pixels[row] * side + x.pixels[column],               \
                half(gradient * y.weights[row] * x.weights[column]));          \
    }                                                                          \
  }

UPSAMPLE(upsample, add)
UPSAMPLE(upsample_packed, addPacked<half2>)

// One atomic a thread, `step` elements apart in a table that fits the L2 cache.
KERNEL atomic_rate(float *table, unsigned step) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(table + i * step % (1 << 20), 1.0f);
}
