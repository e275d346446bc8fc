//===- main.cpp - Time host code beside std::atomic_ref -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

static constexpr int64_t bins = 1 << 20;
static constexpr int64_t count = 1 << 23;

namespace {
/// Upstream's descriptor of a memref with one dimension.
template <typename T>
struct MemRef {
  MemRef(T *data, int64_t size) : allocated(data), data(data), size(size) {}

  T *allocated, *data;
  int64_t offset = 0, size, stride = 1;
};
} // namespace

using Kernel = void(MemRef<float> *, MemRef<int32_t> *, MemRef<float> *);
// NOLINTNEXTLINE
extern "C" Kernel _mlir_ciface_scatter_add, _mlir_ciface_sum;

static void peerScatterAdd(MemRef<float> *out, MemRef<int32_t> *indices,
                           MemRef<float> *values) {
  float *totals = out->data;
  const int32_t *index = indices->data;
  for (const float *value = values->data, *end = value + values->size;
       value != end; ++value)
    std::atomic_ref(totals[*index++])
        .fetch_add(*value, std::memory_order_relaxed);
}

static void peerSum(MemRef<float> *out, MemRef<int32_t> *,
                    MemRef<float> *values) {
  std::atomic_ref total(*out->data);
  for (const float *value = values->data, *end = value + values->size;
       value != end; ++value)
    total.fetch_add(*value, std::memory_order_relaxed);
}

/// Runs `kernel` on every core, checks the totals, and returns the
/// milliseconds.
static double run(Kernel *kernel, std::vector<int32_t> &indices) {
  // Sums of ones are exact up to 2^24.
  std::vector<float> values(count, 1);
  std::vector<float> out(bins);
  int64_t cores = std::thread::hardware_concurrency();
  auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> threads;
  for (int64_t core = 0; core < cores; ++core) {
    threads.emplace_back([&, core] {
      int64_t first = count * core / cores;
      int64_t size = count * (core + 1) / cores - first;
      MemRef<float> totals(out.data(), bins), ownValues(&values[first], size);
      MemRef<int32_t> ownIndices(&indices[first], size);
      kernel(&totals, &ownIndices, &ownValues);
    });
  }
  threads.clear();
  std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - start;

  for (int32_t index : indices)
    --out[index];
  if (std::ranges::count(out, 0.0F) != bins) {
    std::fputs("error: wrong totals\n", stderr);
    std::exit(EXIT_FAILURE);
  }
  return time.count();
}

static void compare(const char *name, Kernel *ours, Kernel *peer,
                    std::vector<int32_t> indices) {
  constexpr int rounds = 15;
  std::vector<double> ourTimes, peerTimes, ratios;
  for (int round = 0; round < rounds; ++round) {
    ourTimes.push_back(run(ours, indices));
    peerTimes.push_back(run(peer, indices));
    // The cost of sharing a line drifts as threads move between cores.
    ratios.push_back(peerTimes.back() / ourTimes.back());
  }
  auto median = [](std::vector<double> &numbers) {
    std::ranges::sort(numbers);
    return numbers[rounds / 2];
  };
  std::printf("| %s | %.1f | %.1f | %.2f |\n", name, median(ourTimes),
              median(peerTimes), median(ratios));
}

int main() {
  std::mt19937 random; // NOLINT: every run has the same inputs.
  std::vector<double> weights(bins);
  for (int64_t rank = 0; rank < bins; ++rank)
    weights[rank] = std::pow(rank + 1, -1.2);
  std::ranges::shuffle(weights, random);
  std::discrete_distribution<int32_t> drawZipf(weights.begin(), weights.end());
  std::vector<int32_t> uniform(count), zipf(count), single(count);
  std::ranges::generate(uniform, [&] { return random() % bins; });
  std::ranges::generate(zipf, [&] { return drawZipf(random); });
  std::vector<int32_t> sorted = uniform;
  std::ranges::sort(sorted);

  std::puts("| f32 add | atomicx, ms | `std::atomic_ref`, ms | speed-up "
            "|\n|---|---|---|---|");
  compare("scatter, uniform", _mlir_ciface_scatter_add, peerScatterAdd,
          uniform);
  compare("scatter, Zipf(1.2)", _mlir_ciface_scatter_add, peerScatterAdd, zipf);
  compare("scatter, sorted", _mlir_ciface_scatter_add, peerScatterAdd, sorted);
  compare("scatter, one address", _mlir_ciface_scatter_add, peerScatterAdd,
          single);
  compare("loop-invariant address", _mlir_ciface_sum, peerSum, single);
}
