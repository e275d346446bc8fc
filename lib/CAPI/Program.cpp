//===- Program.cpp - Compile and launch, from C ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "Recovery.h"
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

AtomicxStatus atomicx::finish(llvm::Error error, AtomicxOutput output) {
  AtomicxStatus status = AtomicxSuccess;
  handleAllErrors(std::move(error), [&](const llvm::ErrorInfoBase &info) {
    std::error_code code = info.convertToErrorCode();
    if (code == std::errc::invalid_argument)
      status = AtomicxBadArgument;
    else if (code == std::errc::result_out_of_range)
      status = AtomicxBadIndex;
    else if (code == std::errc::value_too_large)
      status = AtomicxOverflow;
    else
      status = AtomicxFailure;
    send(output, info.message());
  });
  return status;
}

llvm::Error AtomicxProgram::guard(function_ref<LogicalResult()> step) {
  std::string text;
  llvm::raw_string_ostream os(text);
  SourceMgrDiagnosticHandler printer(source.files, &source.context, os);
  ScopedDiagnosticHandler remarks(&source.context, [](Diagnostic &diag) {
    if (diag.getSeverity() != DiagnosticSeverity::Remark)
      return failure();
    auto place = diag.getLocation()->findInstanceOf<FileLineColLoc>();
    if (remarkOutput)
      send(*remarkOutput,
           place ? llvm::formatv("{0}:{1}:{2}: {3}",
                                 place.getFilename().getValue(),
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

llvm::Error AtomicxProgram::adopt(OwningOpRef<ModuleOp> module,
                                  PipelineOptions options) {
  StringRef forced = getenv(scheduleVariable);
  std::optional<HostSchedule> schedule = symbolizeHostSchedule(forced);
  if (!schedule)
    return createStringError(Twine(scheduleVariable) + " is '" + forced +
                             "'; use auto, serial, private, slices or owners");
  options.schedule = *schedule;
  return Program::create(std::move(module), std::move(options),
                         [this](auto step) { return guard(step); })
      .moveInto(program);
}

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
  if (llvm::Error error = adopt(std::move(module), pipeline))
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
  if (product == AtomicxKernelNames || product == AtomicxFunctionNames) {
    for (StringRef name : product == AtomicxKernelNames
                              ? program->program->getKernelNames()
                              : program->program->getFunctionNames())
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

const char *atomicx::toArray(const AtomicxArgument &argument, Array &array) {
  std::optional<Array::Place> place = getPlace(argument.deviceType);
  if (!place)
    return "the array is not on the host, or a CUDA or ROCm device";
  if (argument.typeBits % 8 != 0 || argument.typeBits == 0)
    return "the array does not hold whole bytes";
  array.data = static_cast<char *>(argument.data);
  array.type = {DType::Code(argument.typeCode), argument.typeBits / 8};
  array.shape.assign(argument.shape, argument.shape + argument.rank);
  if (argument.strides)
    array.strides.assign(argument.strides, argument.strides + argument.rank);
  else
    array.strides = array.getDenseStrides();
  if (!array.data && !array.isEmpty())
    return "the array has no memory";
  array.isReadOnly = argument.isReadOnly;
  array.place = *place;
  array.device = argument.deviceId;
  return nullptr;
}

/// Gives `run` the arguments and options of an `AtomicxLaunch` or
/// `AtomicxCall`.
template <typename Request>
static AtomicxStatus
withArguments(const Request &request, ArrayRef<AtomicxArgument> arguments,
              AtomicxOutput error,
              function_ref<llvm::Expected<Statistics>(ArrayRef<Argument>,
                                                      const LaunchOptions &)>
                  run) {
  SmallVector<Argument, 8> converted;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (argument.text.data) {
      converted.emplace_back(unwrap(argument.text));
    } else if (const char *problem =
                   toArray(argument,
                           std::get<Array>(converted.emplace_back(Array())))) {
      send(error, llvm::formatv("argument {0}: {1}", index, problem).str());
      return AtomicxBadArgument;
    }
  }

  LaunchOptions how;
  how.checksOnHost = !request.unchecked;
  if (request.simulate) {
    how.simulator = {request.seed};
    if (request.maxSteps != 0)
      how.simulator->maxSteps = request.maxSteps;
  }
  return finish(run(converted, how).takeError(), error);
}

AtomicxStatus atomicxProgramLaunch(AtomicxProgram *program,
                                   const AtomicxLaunch *launch, intptr_t count,
                                   const AtomicxArgument *arguments,
                                   AtomicxOutput error) {
  Launch request;
  request.kernel = unwrap(launch->kernel);
  llvm::copy(launch->grid, request.grid.begin());
  llvm::copy(launch->block, request.block.begin());
  request.dynamicWorkgroupMemory = launch->dynamicWorkgroupMemory;
  request.stream = launch->stream;
  return withArguments(*launch, ArrayRef(arguments, count), error,
                       [&](auto converted, const auto &how) {
                         return program->program->launch(std::move(request),
                                                         converted, how);
                       });
}

AtomicxStatus atomicxProgramCall(AtomicxProgram *program,
                                 const AtomicxCall *call, intptr_t count,
                                 const AtomicxArgument *arguments,
                                 AtomicxOutput error) {
  return withArguments(*call, ArrayRef(arguments, count), error,
                       [&](auto converted, const auto &how) {
                         return program->program->call(
                             {unwrap(call->function), call->stream}, converted,
                             how);
                       });
}

AtomicxStatus atomicxSynchronize(AtomicxOutput error) {
  return finish(synchronize(), error);
}

void atomicxAddToolDirectory(MlirStringRef path) {
  addToolDirectory(unwrap(path));
}
