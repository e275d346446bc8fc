//===- Pipeline.cpp - The order of the passes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Pipeline.h"

#include "atomicx/Conversion/Passes.h"
#include "atomicx/Dialect/Search.h"
#include "atomicx/Target/Target.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
/// Runs a pass only if there is an op for it. Most of upstream's take their
/// time even where they change nothing.
class IfNeeded : public PassWrapper<IfNeeded, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(IfNeeded)

  IfNeeded(std::unique_ptr<Pass> pass, bool (*needs)(Operation *))
      : name(pass->getName()), needs(needs) {
    passes.addPass(std::move(pass));
  }
  IfNeeded(StringRef name, const OpPassManager &group,
           bool (*needs)(Operation *))
      : name(name), passes(group), needs(needs) {}

  StringRef getName() const override { return name; }

  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (!containsOp(getOperation(), needs))
      markAllAnalysesPreserved();
    else if (failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

private:
  StringRef name;
  OpPassManager passes;
  bool (*needs)(Operation *);
};
} // namespace

template <typename... OpTs>
static void addFor(OpPassManager &passes, std::unique_ptr<Pass> pass) {
  passes.addPass(std::make_unique<IfNeeded>(
      std::move(pass), [](Operation *op) { return isa<OpTs...>(op); }));
}

static void addAffineLowering(OpPassManager &passes) {
  passes.addPass(
      std::make_unique<IfNeeded>(createLowerAffinePass(), [](Operation *op) {
        return op->getName().getDialectNamespace() == "affine";
      }));
}

static bool isScatter(Operation *op) { return isa<ScatterOp>(op); }

static bool scattersTensors(Operation *op) {
  return isScatter(op) && containsOp(op, [](Operation *inner) {
           return llvm::any_of(inner->getOperandTypes(),
                               llvm::IsaPred<TensorType>);
         });
}

static std::unique_ptr<Pass> createScheduling(const PipelineOptions &options) {
  return createAtomicXSchedule(
      {options.target, options.explain, options.schedule, options.cpu});
}

void atomicx::buildBufferizationPipeline(OpPassManager &modulePasses) {
  OpPassManager bufferizing;
  bufferizing.addPass(createAtomicXBufferize());
  // This is how a destination is usually filled.
  bufferizing.addPass(createConvertLinalgToLoopsPass());
  modulePasses.addPass(
      std::make_unique<IfNeeded>("Bufferize", bufferizing, scattersTensors));
}

void atomicx::buildSchedulingPipeline(OpPassManager &modulePasses,
                                      const PipelineOptions &options) {
  buildBufferizationPipeline(modulePasses);
  if (namesHost(options.target))
    return;
  OpPassManager scheduling;
  scheduling.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  addAffineLowering(scheduling);
  scheduling.addPass(createScheduling(options));
  modulePasses.addPass(
      std::make_unique<IfNeeded>("ScheduleForDevice", scheduling, isScatter));
}

/// This comes after math is expanded, so that its expansions are vectorized.
static void addHostScheduling(OpPassManager &passes,
                              const PipelineOptions &options) {
  OpPassManager scheduling;
  scheduling.addPass(createScheduling(options));
  scheduling.addPass(createConvertTasksToCalls());
  scheduling.addPass(createCSEPass());
  scheduling.addPass(createAtomicXExpandMath());
  passes.addPass(
      std::make_unique<IfNeeded>("ScheduleForHost", scheduling, isScatter));
}

void atomicx::buildOutliningPipeline(OpPassManager &modulePasses) {
  addFor<gpu::LaunchOp>(modulePasses,
                        createGpuLaunchSinkIndexComputationsPass());
  addFor<gpu::LaunchOp>(modulePasses, createGpuKernelOutliningPass());
}

void atomicx::buildLegalizationPipeline(OpPassManager &passes,
                                        const PipelineOptions &options) {
  if (options.optimize) {
    // Combining knows equal and invariant addresses by their values.
    addFor<LoopLikeOpInterface>(passes,
                                createAtomicXHoist({options.insertChecks}));
    // A check needs the bounds of the view.
    if (!options.insertChecks) {
      addFor<ViewLikeOpInterface>(
          passes, createAtomicXFoldViews({/*onlyInLoops=*/true}));
      addAffineLowering(passes);
    }
    passes.addPass(createCSEPass());
    passes.addPass(
        createAtomicXCombine({options.target, options.explain,
                              options.workgroupBudget, options.reconverges}));
  }
  // Any earlier, and the assertions would keep everything from combining.
  if (options.insertChecks)
    passes.addPass(createAtomicXInsertChecks());
  passes.addPass(createAtomicXLegalize({options.target, options.explain}));
  passes.addPass(createAtomicXExpandMath());
  addFor<VectorTransferOpInterface, vector::PrintOp>(
      passes, createConvertVectorToSCFPass(
                  VectorTransferToSCFOptions().enableFullUnroll()));
}

/// `passes` run on a `gpu.module` or, for a host, on the whole module.
void atomicx::buildKernelPipeline(OpPassManager &passes,
                                  const PipelineOptions &options) {
  bool isHost = namesHost(options.target);
  if (!isHost && !options.target.empty())
    passes.addPass(createAtomicXAttachTarget({options.target}));
  if (!isHost && !options.blockSize.empty())
    passes.addPass(createAtomicXSetBlockSize({options.blockSize}));
  addAffineLowering(passes);
  passes.addPass(
      createAtomicXImport({options.importAs, options.assumeDeviceLocal}));
  passes.addPass(createAtomicXCheckKernels());
  passes.addPass(createAtomicXAvoidFolds());
  addFor<gpu::AllReduceOp, gpu::ShuffleOp>(passes,
                                           createAtomicXExpandCollectives());
  if (isHost)
    passes.addPass(createConvertKernelsToFuncs());
  // Inlining shows which memory a function's arguments point to.
  addFor<CallOpInterface>(passes,
                          createInlinerPass({}, [](OpPassManager &) {}));
  addFor<CallOpInterface>(passes, createAtomicXInlineIntoKernels());
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createAtomicXSimplify());
  addFor<memref::AllocaOp>(passes, createAtomicXHoistAllocations());
  buildLegalizationPipeline(passes, options);
  if (isHost)
    addHostScheduling(passes, options);
  addFor<memref::CollapseShapeOp, memref::ExpandShapeOp>(
      passes, createAtomicXExpandReshapes());
  addFor<ViewLikeOpInterface, memref::ExtractStridedMetadataOp>(
      passes, memref::createExpandStridedMetadataPass());
  addAffineLowering(passes);

  // Without a target here, each conversion takes the modules of its family.
  std::optional<Backend> backend;
  if (llvm::Expected<const Target &> target = Target::lookup(options.target);
      !errorToBool(target.takeError()))
    backend = target->family.backend;
  auto mayBe = [&](Backend each) { return backend.value_or(each) == each; };
  if (isHost) {
    passes.addPass(createConvertAtomicXToLLVM({options.target}));
    passes.addPass(
        createConvertFuncsToLLVM({options.target, options.insertChecks}));
    passes.addPass(createConvertCallsToRuntime());
  }
  if (mayBe(Backend::Vulkan) || mayBe(Backend::OpenCL))
    passes.addPass(createConvertAtomicXToSPIRV());
  if (mayBe(Backend::Metal))
    passes.addPass(createConvertAtomicXToAIR());
  if (mayBe(Backend::NVPTX)) {
    passes.addPass(createConvertAtomicXToNVVM());
    passes.addPass(createConvertKernelsToNVVM());
  }
  if (mayBe(Backend::AMDGPU)) {
    passes.addPass(createConvertAtomicXToROCDL());
    passes.addPass(createConvertKernelsToROCDL());
  }
}

void atomicx::buildPipeline(OpPassManager &modulePasses,
                            const PipelineOptions &options) {
  buildSchedulingPipeline(modulePasses, options);
  buildOutliningPipeline(modulePasses);
  buildKernelPipeline(namesHost(options.target)
                          ? modulePasses
                          : modulePasses.nest<gpu::GPUModuleOp>(),
                      options);
  if (options.lineInfo)
    modulePasses.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
}

namespace {
struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("The chip, if not the one that each gpu.module names")};
  Option<bool> optimize{*this, "optimize",
                        llvm::cl::desc("Combine contributions"),
                        llvm::cl::init(true)};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Say what each op became and why")};
  Option<bool> lineInfo{*this, "line-info",
                        llvm::cl::desc("Keep source locations in the output")};
  Option<ImportAs> importAs{
      *this, "import-as", llvm::cl::desc("What upstream's atomics need"),
      llvm::cl::init(ImportAs::Written), getImportAsValues()};
  Option<bool> assumeDeviceLocal{
      *this, "assume-device-local",
      llvm::cl::desc("Mark every atomic op device_local")};
  ListOption<int32_t> blockSize{
      *this, "block",
      llvm::cl::desc("The size of a block, for kernels that state none")};
  Option<int64_t> workgroupBudget{
      *this, "workgroup-budget",
      llvm::cl::desc("Bytes of workgroup memory for partial totals"),
      llvm::cl::init(-1)};
  Option<bool> reconverges{
      *this, "reconverges",
      llvm::cl::desc("On Vulkan, the binary will get MaximallyReconvergesKHR")};
  Option<HostSchedule> schedule{
      *this, "schedule", llvm::cl::desc("The host's only schedule of scatters"),
      llvm::cl::init(HostSchedule::Auto), getHostScheduleValues()};
  Option<std::string> cpu{
      *this, "cpu",
      llvm::cl::desc("The processor for scatters, if not this machine's")};
};
} // namespace

void atomicx::registerPasses() {
  // Upstream refuses a second pipeline of one name.
  if (PassPipelineInfo::lookup("atomicx-pipeline"))
    return;
  atomicx::registerTransformsPasses();
  atomicx::registerConversionPasses();
  registerPass([] { return createAtomicXLower(); });
  PassPipelineRegistration<PipelineFlags>(
      "atomicx-pipeline", "Lower each gpu.module to its target's dialect",
      [](OpPassManager &passes, const PipelineFlags &flags) {
        PipelineOptions options = {
            flags.target,          flags.optimize,
            flags.explain,         flags.lineInfo,
            flags.importAs,        flags.assumeDeviceLocal,
            flags.workgroupBudget, llvm::to_vector(flags.blockSize),
            flags.reconverges};
        options.schedule = flags.schedule;
        options.cpu = flags.cpu;
        buildPipeline(passes, options);
      });
}
