//===- Machine.cpp - Lanes as fibers, under a seed ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "atomicx/Target/Target.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::sim;
namespace context = boost::context;

/// As on a GPU, later blocks start only when earlier ones have ended.
static constexpr uint64_t maxResidentThreads = 16384;
/// For the simulator's own frames. Not a power of two, so that the tops of the
/// stacks spread over the cache.
static constexpr uint64_t hookStackBytes = 64 * 1024 + 320;
/// How many steps its siblings may take before a lane stops waiting to
/// converge, since they may be waiting for it.
static constexpr unsigned maxPatience = 1 << 14;

static uint64_t count(const Dim3 &size) {
  return llvm::product_of(size, uint64_t(1));
}

static Dim3 delinearize(uint64_t index, const Dim3 &size) {
  return {uint32_t(index % size[0]), uint32_t(index / size[0] % size[1]),
          uint32_t(index / size[0] / size[1])};
}

template <typename LaneT, typename Visit>
static void forEachLane(MutableArrayRef<LaneT> lanes, uint64_t set,
                        Visit visit) {
  for (; set; set &= set - 1)
    visit(lanes[llvm::countr_zero(set)]);
}

namespace {
/// A stack that its workgroup owns.
struct BorrowedStack {
  context::stack_context allocate() const {
    context::stack_context stack;
    stack.size = extent.size;
    stack.sp = toPointer(extent.begin + extent.size);
    return stack;
  }
  void deallocate(context::stack_context &) const {}

  const Extent &extent;
};
} // namespace

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

Machine::Machine(const Launch &launch, const SimulatorOptions &options,
                 const Target &target)
    : launch(launch), options(options), subgroupSize(target.subgroupSize),
      lanesAreIndependent(target.family.namesLanes), random(options.seed) {}

void Machine::addWorkgroup(size_t stackBytes) {
  size_t size = count(launch.block);
  Workgroup &workgroup = workgroups.emplace_back(
      Workgroup{Allocation(program->workgroupBytes),
                Allocation(size * stackBytes), std::vector<Lane>(size)});
  workgroup.extents = program->workgroupExtents;
  for (Extent &extent : workgroup.extents)
    extent.begin += workgroup.memory.address();

  workgroup.subgroups.resize(llvm::divideCeil(size, subgroupSize));
  for (auto [index, subgroup] : llvm::enumerate(workgroup.subgroups))
    subgroup.lanes = MutableArrayRef(workgroup.lanes)
                         .drop_front(index * subgroupSize)
                         .take_front(subgroupSize);
  for (auto [index, lane] : llvm::enumerate(workgroup.lanes)) {
    lane.workgroup = &workgroup;
    lane.subgroup = &workgroup.subgroups[index / subgroupSize];
    lane.thread = delinearize(index, launch.block);
    lane.bit = uint64_t(1) << (index % subgroupSize);
    lane.stack = {"private memory",
                  workgroup.stacks.address() + index * stackBytes, stackBytes};
  }
}

void Machine::start(Workgroup &workgroup, function_ref<void()> entry) {
  workgroup.block = delinearize(startedBlocks++, launch.grid);
  workgroup.live = workgroup.lanes.size();
  // Workgroup memory starts with whatever was there.
  std::generate_n(reinterpret_cast<uint64_t *>(workgroup.memory.data()),
                  program->workgroupBytes / sizeof(uint64_t), std::ref(random));
  for (Lane &lane : workgroup.lanes) {
    lane.fiber = context::fiber(std::allocator_arg, BorrowedStack{lane.stack},
                                [this, entry](context::fiber &&caller) {
                                  scheduler = std::move(caller);
                                  entry();
                                  current->state = State::Done;
                                  return std::move(scheduler);
                                });
    lane.subgroup->live |= lane.bit;
    makeReady(lane);
  }
}

FailureOr<Statistics> Machine::run(const Program &instrumented,
                                   ArrayRef<Extent> extents,
                                   function_ref<void()> entry) {
  program = &instrumented;
  globalExtents = extents;
  uint64_t blocks = count(launch.grid);
  while (startedBlocks <
         std::min(blocks, maxResidentThreads / count(launch.block))) {
    addWorkgroup(llvm::alignTo(program->frameBytes, 64) + hookStackBytes);
    start(workgroups.back(), entry);
  }

  while (!ready.empty()) {
    std::swap(ready[random() % ready.size()], ready.back());
    current = ready.back();
    ready.pop_back();
    current->fiber = std::move(current->fiber).resume();
    if (fault)
      return emitError(program->sites[current->site].location)
             << *fault << ", in " << describe(*current);
    settle(*current);
    if (current->workgroup->live == 0 && startedBlocks < blocks)
      start(*current->workgroup, entry);
  }
  if (llvm::all_of(workgroups, [](auto &group) { return group.live == 0; }))
    return statistics;
  reportDeadlock();
  return failure();
}

void Machine::makeReady(Lane &lane) {
  lane.state = State::Ready;
  lane.subgroup->ready |= lane.bit;
  ready.push_back(&lane);
}

void Machine::suspend(State state) {
  current->state = state;
  context::fiber caller = std::move(scheduler).resume();
  scheduler = std::move(caller);
}

/// Records what `lane` has stopped for, and releases the lanes that waited for
/// just that.
void Machine::settle(Lane &lane) {
  Subgroup &subgroup = *lane.subgroup;
  subgroup.ready &= ~lane.bit;
  switch (lane.state) {
  case State::Ready:
    makeReady(lane);
    break;
  case State::Spinning:
    spinning.push_back(&lane);
    break;
  case State::AtBarrier:
    ++lane.workgroup->atBarrier;
    releaseBarrier(*lane.workgroup);
    break;
  case State::Converging:
    subgroup.converging |= lane.bit;
    break;
  case State::Exchanging:
    subgroup.exchanging |= lane.bit;
    releaseExchange(lane);
    break;
  case State::Done:
    // Nothing waits for a lane that has exited.
    subgroup.live &= ~lane.bit;
    --lane.workgroup->live;
    releaseBarrier(*lane.workgroup);
    forEachLane(subgroup.lanes, subgroup.exchanging, [&](Lane &other) {
      if (other.state == State::Exchanging)
        releaseExchange(other);
    });
    break;
  }
  if (subgroup.converging &&
      (!subgroup.ready ||
       (lanesAreIndependent && ++subgroup.patience > maxPatience)))
    releaseConverging(subgroup, /*all=*/subgroup.ready != 0);
}

void Machine::releaseBarrier(Workgroup &workgroup) {
  if (workgroup.live == 0 || workgroup.atBarrier < workgroup.live)
    return;
  auto waiting = llvm::make_filter_range(
      workgroup.lanes, [](Lane &lane) { return lane.state != State::Done; });
  if (!llvm::all_equal(
          llvm::map_range(waiting, [](Lane &l) { return l.site; })))
    return;
  workgroup.atBarrier = 0;
  for (Lane &lane : waiting)
    makeReady(lane);
}

void Machine::releaseExchange(Lane &lane) {
  Subgroup &subgroup = *lane.subgroup;
  uint64_t members = lane.lanes & subgroup.live;
  if (members & ~subgroup.exchanging)
    return;
  auto select = [&](auto predicate) {
    uint64_t set = 0;
    forEachLane(subgroup.lanes, members,
                [&](Lane &other) { set |= predicate(other) ? other.bit : 0; });
    return set;
  };
  if (members != select([&](Lane &other) {
        return other.op == lane.op && other.lanes == lane.lanes;
      }))
    return;

  uint64_t ballot = select([](Lane &other) { return other.value != 0; });
  forEachLane(subgroup.lanes, members, [&](Lane &member) {
    if (member.op == Collective::Match)
      member.result =
          select([&](Lane &other) { return other.value == member.value; });
    else if (member.op != Collective::Shuffle)
      member.result = ballot;
    else if (member.source < subgroupSize && (members >> member.source & 1))
      member.result = subgroup.lanes[member.source].value;
    else
      member.result = random();
    makeReady(member);
  });
  subgroup.exchanging &= ~members;
}

// Lock step runs the lanes that are furthest behind first.
void Machine::releaseConverging(Subgroup &subgroup, bool all) {
  subgroup.patience = 0;
  do {
    unsigned earliest = std::numeric_limits<unsigned>::max();
    uint64_t members = 0;
    forEachLane(subgroup.lanes, subgroup.converging, [&](Lane &lane) {
      unsigned order = program->sites[lane.site].order;
      if (order < earliest)
        members = 0;
      earliest = std::min(earliest, order);
      members |= order == earliest ? lane.bit : 0;
    });
    if (lanesAreIndependent && options.seed != 0 && random() % 4 == 0)
      if (uint64_t some = members & random())
        members = some;
    subgroup.converging &= ~members;
    forEachLane(subgroup.lanes, members, [&](Lane &lane) {
      lane.result = members;
      makeReady(lane);
    });
  } while (all && subgroup.converging);
}

//===----------------------------------------------------------------------===//
// Faults
//===----------------------------------------------------------------------===//

void Machine::fail(const Twine &message) {
  fault = message.str();
  suspend(State::Done);
  llvm_unreachable("a lane that has failed is not resumed");
}

void Machine::countStep() {
  if (++steps > options.maxSteps)
    fail("the kernel has not ended after " + Twine(options.maxSteps) +
         " steps (raise --max-steps if it should take more)");
}

std::string Machine::describe(const Lane &lane) const {
  return llvm::formatv("thread ({0}) of block ({1})",
                       llvm::iterator_range(lane.thread),
                       llvm::iterator_range(lane.workgroup->block));
}

void Machine::reportDeadlock() {
  llvm::MapVector<unsigned, SmallVector<const Lane *>> waitingAt;
  for (State state : {State::Spinning, State::Exchanging, State::AtBarrier})
    for (const Workgroup &workgroup : workgroups)
      for (const Lane &lane : workgroup.lanes)
        if (lane.state == state)
          waitingAt[lane.site].push_back(&lane);

  auto explain = [&](ArrayRef<const Lane *> lanes) -> std::string {
    StringRef what = "for lanes of the subgroup that never come";
    if (lanes.front()->state == State::Spinning)
      what = "for a change to memory that no thread can make";
    else if (lanes.front()->state == State::AtBarrier)
      what = "at a barrier that the rest of the block never reaches";
    if (lanes.size() == 1)
      return llvm::formatv("{0} waits here {1}", describe(*lanes.front()),
                           what);
    return llvm::formatv("{0} and {1} more wait here {2}",
                         describe(*lanes.front()), lanes.size() - 1, what);
  };
  InFlightDiagnostic diag =
      emitError(program->sites[waitingAt.front().first].location)
      << "deadlock: " << explain(waitingAt.front().second);
  for (auto &[site, lanes] : llvm::drop_begin(waitingAt))
    diag.attachNote(program->sites[site].location) << explain(lanes);
  if (startedBlocks < count(launch.grid))
    diag.attachNote() << "only " << workgroups.size()
                      << " blocks run at a time, and the others start when "
                         "these have ended";
}

//===----------------------------------------------------------------------===//
// Hooks
//===----------------------------------------------------------------------===//

uint64_t Machine::getCoordinate(Coordinate which, unsigned dim) {
  switch (which) {
  case Coordinate::Thread:
    return current->thread[dim];
  case Coordinate::Block:
    return current->workgroup->block[dim];
  case Coordinate::BlockSize:
    return launch.block[dim];
  case Coordinate::GridSize:
    return launch.grid[dim];
  case Coordinate::Lane:
    return llvm::countr_zero(current->bit);
  }
  llvm_unreachable("unknown coordinate");
}

uint64_t Machine::getWorkgroupMemory() {
  return current->workgroup->memory.address();
}

bool Machine::access(unsigned index, uint64_t address, uint64_t base,
                     uint64_t size) {
  const Site &site = program->sites[index];
  current->site = index;
  countStep();
  auto check = [&](const Extent *extent) {
    std::string problem = checkAccess(site, extent, address, size);
    if (!problem.empty())
      fail(problem);
  };
  paddedExtent = nullptr;
  if (size == 0 || site.privateSize || current->stack.reaches(address)) {
    Extent buffer = {"its buffer", base, site.privateSize.value_or(0)};
    if (size > 0)
      check(site.privateSize ? &buffer : &current->stack);
    return false;
  }

  const Extent *extent = nullptr;
  if (site.space != Space::Workgroup)
    extent = findExtent(globalExtents, address, base);
  bool isGlobal = extent != nullptr;
  if (!extent && site.space != Space::Global)
    extent = findExtent(current->workgroup->extents, address, base);
  check(extent);

  if (site.access == Site::Access::AtomicUpdate) {
    ++(isGlobal ? statistics.globalAtomics : statistics.workgroupAtomics);
    if (isGlobal && options.countAddresses)
      statistics.hottestAddress =
          std::max(statistics.hottestAddress, ++atomicsAt[address]);
  }
  suspend(State::Ready);
  paddedExtent =
      address + size > extent->begin + extent->size ? extent : nullptr;
  return isGlobal;
}

void Machine::wrote(bool changed, bool casFailed) {
  statistics.casRetries += casFailed;
  if (!changed)
    return;
  if (paddedExtent &&
      StringRef(toPointer(paddedExtent->begin + paddedExtent->size),
                paddedExtent->padding.size()) != paddedExtent->padding)
    fail(llvm::formatv("out-of-bounds atomic just past the end of {0}, which "
                       "has {1} bytes",
                       paddedExtent->name, paddedExtent->size));
  ++epoch;
  for (Lane *lane : spinning)
    makeReady(*lane);
  spinning.clear();
}

bool Machine::failsSpuriously() {
  bool fails = options.seed != 0 && random() % 8 == 0;
  // The retry is no sign of a deadlock.
  epoch += fails;
  return fails;
}

void Machine::iterated(unsigned site, bool repeats, uint64_t startEpoch) {
  current->site = site;
  countStep();
  if (repeats && startEpoch == epoch)
    suspend(State::Spinning);
}

void Machine::barrier(unsigned site) {
  current->site = site;
  suspend(State::AtBarrier);
}

uint64_t Machine::converge(unsigned site) {
  current->site = site;
  suspend(State::Converging);
  return current->result;
}

uint64_t Machine::exchange(unsigned site, Collective op, uint64_t lanes,
                           uint64_t value, uint64_t source) {
  current->site = site;
  if (!(lanes & current->bit))
    fail("a subgroup op runs in a lane that its mask leaves out");
  current->op = op;
  current->lanes = lanes;
  current->value = value;
  current->source = source;
  suspend(State::Exchanging);
  return current->result;
}

void Machine::trap(unsigned site, Trap cause, const char *message) {
  current->site = site;
  switch (cause) {
  case Trap::Assertion:
    return fail("assertion failed: " + Twine(message ? message : "trap"));
  case Trap::Unreachable:
    return fail("reached code whose behavior is undefined");
  case Trap::Division:
    return fail("integer division by zero, or with overflow");
  }
}
