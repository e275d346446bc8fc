//===- Scatter.cpp - A scatter on arrays, without any IR ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Scatter.h"
#include "../Runtime/Arguments.h"
#include "../Runtime/Forks.h"
#include "../Runtime/Numbers.h"
#include "Program.h"
#include "atomicx/Runtime/ArrayScatter.h"
#include "atomicx/Target/Target.h"

#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace mlir::atomicx;

static llvm::Error convert(const AtomicxScatter &given, ArrayScatter &scatter) {
  auto bounds = StringSwitch<std::optional<Bounds>>(unwrap(given.bounds))
                    .Cases({"", "raise"}, Bounds::Raise)
                    .Case("strict", Bounds::Strict)
                    .Case("drop", Bounds::Drop)
                    .Default(std::nullopt);
  if (!bounds)
    return makeError("unknown bounds '{0}'; use raise, strict or drop",
                     unwrap(given.bounds));
  scatter.bounds = *bounds;
  scatter.kind = given.kind.length == 0 ? "add" : unwrap(given.kind);
  scatter.axis = given.axis;

  const char *problem = nullptr;
  auto take = [&](const AtomicxArgument &argument, Array &array) {
    if (!problem)
      problem = argument.text.data ? "a number must be an array of rank 0"
                                   : toArray(argument, array);
  };
  take(*given.out, scatter.out);
  for (const AtomicxArgument &index : ArrayRef(given.indices, given.indexCount))
    take(index, scatter.indices.emplace_back());
  take(*given.values, scatter.values);
  if (given.gather)
    take(*given.gather, scatter.gather.emplace());
  if (given.weights)
    take(*given.weights, scatter.weights.emplace());
  if (problem)
    return llvm::createStringError(problem);

  if (given.reproducible &&
      !llvm::is_contained({DType::Bool, DType::Int, DType::UInt},
                          scatter.out.type.code))
    return makeError("this release has no reproducible scatter of {0}",
                     scatter.out.type.getName());
  return llvm::Error::success();
}

/// The program for `form` on `target`, which lasts until the process ends.
static llvm::Expected<Program &> getProgram(const ScatterForm &form,
                                            StringRef kind, StringRef target) {
  static std::mutex mutex;
  static auto &programs = *new llvm::StringMap<std::unique_ptr<AtomicxProgram>>;
  SmallString<128> key({target, ":", getenv(scheduleVariable), ":"});
  form.serialize(key);

  auto unforked = holdOffForks();
  std::scoped_lock lock(mutex);
  if (auto known = programs.find(key); known != programs.end())
    return *known->second->program;
  if (llvm::Error error = form.verify(kind))
    return refuse(std::move(error));
  if (llvm::Error error = Target::lookup(target).takeError())
    return refuse(std::move(error));
  std::unique_ptr<AtomicxProgram> made(new AtomicxProgram{Source("", "")});
  if (llvm::Error error =
          made->adopt(buildModule(form, &made->source.context), {target.str()}))
    return error;
  return *(programs[key] = std::move(made))->program;
}

/// If not, the target lacks a type or a kind, and a failed call did nothing.
static bool compiles(Program &program) {
  return !errorToBool(program.withCode(
      [](const CompiledModule &) { return llvm::Error::success(); }));
}

static llvm::Error run(const AtomicxScatter &given) {
  ArrayScatter scatter;
  if (llvm::Error error = convert(given, scatter))
    return refuse(std::move(error));
  SmallVector<Argument, 6> arguments;
  llvm::Expected<ScatterForm> form = describe(scatter, arguments);
  if (!form)
    return refuse(form.takeError());
  if (arguments.empty())
    return llvm::Error::success();

  StringRef target = unwrap(given.target);
  if (target.empty()) {
    llvm::Expected<const Target &> own = findTargetFor(scatter.out);
    if (!own)
      return own.takeError();
    target = own->name;
  }
  llvm::Expected<Program &> program = getProgram(*form, scatter.kind, target);
  if (!program)
    return program.takeError();

  InputCopies copies(given.stream);
  if (llvm::Error error = copies.separate(arguments))
    return error;
  LaunchOptions how;
  if (given.simulate)
    how.simulator.emplace().maxSteps = UINT64_MAX;
  llvm::Error error =
      program->call({"", given.stream}, arguments, how).takeError();
  if (!error)
    return error;
  return handleErrors(
      std::move(error), [&](std::unique_ptr<llvm::StringError> cause) {
        std::error_code code = cause->convertToErrorCode();
        if (code == llvm::inconvertibleErrorCode() && !compiles(*program))
          return refuse(llvm::Error(std::move(cause)));
        if (code != std::errc::operation_canceled)
          return llvm::Error(std::move(cause));
        return llvm::createStringError(std::errc::value_too_large,
                                       "a value does not fit in %s",
                                       scatter.out.type.getName().c_str());
      });
}

AtomicxStatus atomicxScatter(const AtomicxScatter *scatter,
                             AtomicxOutput error) {
  return finish(run(*scatter), error);
}
