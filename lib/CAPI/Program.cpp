//===- Program.cpp - Compile and launch, from C ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Program.h"

#include "Recovery.h"
#include "atomicx/Pipelines/Source.h"
#include "atomicx/Runtime/Program.h"
#include "atomicx/Target/Target.h"

#include "mlir/CAPI/Support.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::atomicx;
using llvm::createStringError;

/// Where the remarks of this thread's steps go, if anywhere.
static thread_local const AtomicxOutput *remarkOutput = nullptr;

static void send(AtomicxOutput output, StringRef text) {
  if (output.callback)
    output.callback(wrap(text), output.userData);
}

static AtomicxStatus finish(llvm::Error error, AtomicxOutput output) {
  AtomicxStatus status = AtomicxSuccess;
  handleAllErrors(std::move(error), [&](const llvm::ErrorInfoBase &info) {
    status = info.convertToErrorCode() == std::errc::invalid_argument
                 ? AtomicxBadArgument
                 : AtomicxFailure;
    send(output, info.message());
  });
  return status;
}

struct AtomicxProgram {
  /// Makes an error of the diagnostics of a `step` that fails.
  llvm::Error guard(function_ref<LogicalResult()> step) {
    std::string text;
    llvm::raw_string_ostream os(text);
    SourceMgrDiagnosticHandler printer(source.files, &source.context, os);
    ScopedDiagnosticHandler remarks(&source.context, [](Diagnostic &diag) {
      if (diag.getSeverity() != DiagnosticSeverity::Remark)
        return failure();
      auto place = diag.getLocation()->findInstanceOf<FileLineColLoc>();
      if (remarkOutput)
        send(*remarkOutput,
             place ? llvm::formatv(
                         "{0}:{1}:{2}: {3}", place.getFilename().getValue(),
                         place.getLine(), place.getColumn(), diag.str())
                   : diag.str());
      return success();
    });
    LogicalResult result = failure();
    if (llvm::Error error = runSafely([&] { result = step(); }))
      return error;
    return failed(result) ? createStringError(StringRef(text).trim())
                          : llvm::Error::success();
  }

  llvm::Error compile(const AtomicxCompileOptions &options);

  Source source;
  std::unique_ptr<Program> program = nullptr;
};

llvm::Error AtomicxProgram::compile(const AtomicxCompileOptions &options) {
  auto importAs =
      StringSwitch<std::optional<ImportAs>>(unwrap(options.importAs))
          .Cases({"", "written"}, ImportAs::Written)
          .Case("relaxed", ImportAs::Relaxed)
          .Case("accumulate", ImportAs::Accumulate)
          .Default(std::nullopt);
  if (!importAs)
    return createStringError("cannot import as '" + unwrap(options.importAs) +
                             "'; use written, relaxed or accumulate");
  PipelineOptions pipeline;
  pipeline.target = unwrap(options.target);
  pipeline.optimize = !options.unoptimized;
  pipeline.lineInfo = options.lineInfo;
  pipeline.importAs = *importAs;
  pipeline.assumeDeviceLocal = options.assumeDeviceLocal;
  if (options.workgroupBudget)
    pipeline.workgroupBudget = *options.workgroupBudget;
  if (options.block[0] != 0)
    llvm::append_range(pipeline.blockSize, options.block);
  if (!pipeline.target.empty())
    if (llvm::Error error = Target::lookup(pipeline.target).takeError())
      return error;

  OwningOpRef<ModuleOp> module;
  if (llvm::Error error =
          guard([&] { return success(bool(module = source.parse())); }))
    return error;
  if (llvm::Error error =
          Program::create(std::move(module), pipeline, [this](auto step) {
            return guard(step);
          }).moveInto(program))
    return error;
  return program->withCode(
      [](const CompiledModule &) { return llvm::Error::success(); });
}

AtomicxProgram *atomicxCompile(MlirStringRef source, MlirStringRef name,
                               const AtomicxCompileOptions *options,
                               AtomicxOutput error) {
  std::unique_ptr<AtomicxProgram> self(
      new AtomicxProgram{Source(unwrap(source), unwrap(name))});
  return finish(self->compile(*options), error) == AtomicxSuccess
             ? self.release()
             : nullptr;
}

void atomicxProgramDestroy(AtomicxProgram *program) { delete program; }

AtomicxStatus atomicxProgramGet(AtomicxProgram *program, AtomicxProduct product,
                                AtomicxOutput output) {
  if (product == AtomicxKernelNames) {
    for (StringRef name : program->program->getKernelNames())
      send(output, name);
    return AtomicxSuccess;
  }
  if (product == AtomicxRemarks) {
    llvm::SaveAndRestore<const AtomicxOutput *> redirect(remarkOutput, &output);
    return finish(program->program->explain(), output);
  }
  auto emit = [&](const CompiledModule &compiled) {
    llvm::Expected<std::string> bytes = product == AtomicxBinary
                                            ? compiled.emitBinary()
                                            : compiled.emitAssembly();
    if (bytes)
      send(output, *bytes);
    return bytes.takeError();
  };
  return finish(program->program->withCode(emit), output);
}

static std::optional<Array::Place> getPlace(int32_t deviceType) {
  // The numbers are DLPack's.
  switch (deviceType) {
  case 1:
  case 3:
  case 11:
    return Array::Place::Host;
  case 2:
  case 13:
    return Array::Place::CUDA;
  case 10:
    return Array::Place::ROCm;
  default:
    return std::nullopt;
  }
}

AtomicxStatus atomicxProgramLaunch(AtomicxProgram *program,
                                   const AtomicxLaunch *launch, intptr_t count,
                                   const AtomicxArgument *arguments,
                                   AtomicxOutput error) {
  SmallVector<Argument, 8> converted;
  for (const AtomicxArgument &argument : ArrayRef(arguments, count)) {
    if (argument.text.data) {
      converted.emplace_back(unwrap(argument.text));
      continue;
    }
    std::optional<Array::Place> place = getPlace(argument.deviceType);
    if (!place || argument.typeBits % 8 != 0 || argument.typeBits == 0) {
      send(error,
           llvm::formatv("argument {0}: the array {1}", converted.size(),
                         place ? "does not hold whole bytes"
                               : "is not on the host, or a CUDA or ROCm device")
               .str());
      return AtomicxBadArgument;
    }
    Array array = {
        static_cast<char *>(argument.data),
        {DType::Code(argument.typeCode), argument.typeBits / 8},
        SmallVector<int64_t>(ArrayRef(argument.shape, argument.rank)),
        {},
        argument.isReadOnly,
        *place,
        argument.deviceId};
    if (argument.strides)
      array.strides.assign(ArrayRef(argument.strides, argument.rank));
    else
      array.strides = array.getDenseStrides();
    converted.emplace_back(std::move(array));
  }

  Launch request;
  request.kernel = unwrap(launch->kernel);
  llvm::copy(launch->grid, request.grid.begin());
  llvm::copy(launch->block, request.block.begin());
  request.dynamicWorkgroupMemory = launch->dynamicWorkgroupMemory;
  request.stream = launch->stream;
  LaunchOptions how;
  how.checksOnHost = !launch->unchecked;
  if (launch->simulate) {
    how.simulator = {launch->seed};
    if (launch->maxSteps != 0)
      how.simulator->maxSteps = launch->maxSteps;
  }
  return finish(
      program->program->launch(std::move(request), converted, how).takeError(),
      error);
}

void atomicxAddToolDirectory(MlirStringRef path) {
  addToolDirectory(unwrap(path));
}
