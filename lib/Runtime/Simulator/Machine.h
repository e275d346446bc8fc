//===- Machine.h - Lanes as fibers, under a seed ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIMULATOR_MACHINE_H
#define ATOMICX_LIB_RUNTIME_SIMULATOR_MACHINE_H

#include "Memory.h"

#include <boost/context/fiber.hpp>
#include <deque>
#include <random>

namespace mlir::atomicx::sim {

/// What instrumenting a module finds out about it.
struct Program {
  std::vector<Site> sites;
  /// With offsets from the start of a workgroup's memory as their addresses.
  std::vector<Extent> workgroupExtents;
  uint64_t workgroupBytes = 0;
  /// An upper bound on the stack that the kernel's own frames take.
  uint64_t frameBytes = 0;
};

enum class Coordinate : uint8_t { Thread, Block, BlockSize, GridSize, Lane };
enum class Collective : uint8_t { Ballot, Match, Shuffle, Sync };
enum class Trap : uint8_t { Assertion, Unreachable, Division };

/// Runs one launch. At each access to shared memory the running lane stops, and
/// the seed picks which goes on.
class Machine {
public:
  Machine(const Launch &launch, const SimulatorOptions &options,
          const Target &target);

  /// Calls `entry` once for each thread. Reports the first fault.
  FailureOr<Statistics> run(const Program &program,
                            ArrayRef<Extent> globalExtents,
                            function_ref<void()> entry);

  // The instrumented kernel calls these, with every argument as 64 bits.

  uint64_t getCoordinate(Coordinate which, unsigned dim);
  uint64_t getWorkgroupMemory();
  /// Comes before every access. Returns whether the memory is global.
  bool access(unsigned site, uint64_t address, uint64_t base, uint64_t size);
  /// Comes after every write.
  void wrote(bool changed, bool casFailed);
  /// Whether a weak compare-and-swap is to fail for no reason.
  bool failsSpuriously();
  /// How often memory has changed.
  uint64_t getEpoch() { return epoch; }
  /// Comes at the end of a loop's iteration. `repeats` says that the next will
  /// be the same unless memory has changed since `startEpoch`.
  void iterated(unsigned site, bool repeats, uint64_t startEpoch);
  void barrier(unsigned site);
  /// Waits for the lanes that would get here in lock step, and returns them.
  uint64_t converge(unsigned site);
  uint64_t exchange(unsigned site, Collective op, uint64_t lanes,
                    uint64_t value, uint64_t source);
  void trap(unsigned site, Trap cause, const char *message);

private:
  enum class State : uint8_t {
    Ready,
    Spinning,
    AtBarrier,
    Converging,
    Exchanging,
    Done
  };
  struct Workgroup;
  struct Subgroup;

  struct Lane {
    /// Abandons the fiber: the kernel's frames cannot be unwound.
    ~Lane() { new (&fiber) boost::context::fiber(); }

    boost::context::fiber fiber;
    Workgroup *workgroup = nullptr;
    Subgroup *subgroup = nullptr;
    Dim3 thread = {};
    /// The set of this lane alone.
    uint64_t bit = 0;
    Extent stack = {};
    State state = State::Done;
    unsigned site = 0;
    /// The operands and the result of a collective.
    Collective op = Collective::Sync;
    uint64_t lanes = 0, value = 0, source = 0, result = 0;
  };

  struct Subgroup {
    MutableArrayRef<Lane> lanes;
    uint64_t live = 0, ready = 0, converging = 0, exchanging = 0;
    /// The steps that its other lanes have taken while some were converging.
    unsigned patience = 0;
  };

  struct Workgroup {
    Allocation memory;
    Allocation stacks;
    std::vector<Lane> lanes;
    std::vector<Subgroup> subgroups = {};
    std::vector<Extent> extents = {};
    Dim3 block = {};
    size_t live = 0, atBarrier = 0;
  };

  void addWorkgroup(size_t stackBytes);
  void start(Workgroup &workgroup, function_ref<void()> entry);
  void makeReady(Lane &lane);
  /// Stops the running lane until it is ready and picked again.
  void suspend(State state);
  void settle(Lane &lane);
  void releaseBarrier(Workgroup &workgroup);
  void releaseExchange(Lane &lane);
  void releaseConverging(Subgroup &subgroup, bool all);
  void countStep();
  void fail(const Twine &message);
  std::string describe(const Lane &lane) const;
  void reportDeadlock();

  const Launch &launch;
  const SimulatorOptions &options;
  unsigned subgroupSize;
  /// Whether the lanes of a subgroup may drift apart at any time.
  bool lanesAreIndependent;
  const Program *program = nullptr;
  ArrayRef<Extent> globalExtents;

  std::mt19937_64 random;
  std::deque<Workgroup> workgroups;
  uint64_t startedBlocks = 0;
  std::vector<Lane *> ready;
  std::vector<Lane *> spinning;
  Lane *current = nullptr;
  boost::context::fiber scheduler;
  /// The extent whose padding the latest access covers, if any.
  const Extent *paddedExtent = nullptr;
  uint64_t epoch = 0;
  uint64_t steps = 0;
  std::optional<std::string> fault;

  Statistics statistics;
  DenseMap<uint64_t, uint64_t> atomicsAt;
};

} // namespace mlir::atomicx::sim

#endif // ATOMICX_LIB_RUNTIME_SIMULATOR_MACHINE_H
