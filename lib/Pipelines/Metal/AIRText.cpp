//===- AIRText.cpp - LLVM IR as Apple's compiler reads it -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Every pointer is one to i8, and is cast where it is used.

#include "AIRText.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;
using mlir::atomicx::MetalVersions;

static constexpr StringLiteral dataLayout =
    "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-"
    "f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-"
    "v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-"
    "n8:16:32";

/// The last parameters of every kernel.
static constexpr StringLiteral builtIns[] = {
    "thread_position_in_threadgroup", "threadgroup_position_in_grid",
    "threads_per_threadgroup", "threadgroups_per_grid",
    "thread_index_in_simdgroup"};

MetalVersions::MetalVersions(const mlir::atomicx::Target &target)
    : macOS(Triple(target.triple).getOSVersion().getMajor()) {
  auto [major, minor] = target.cpu.split('.');
  major.getAsInteger(10, languageMajor);
  minor.getAsInteger(10, languageMinor);
  target.triple.split('-').first.take_back().getAsInteger(10, airMinor);
}

void mlir::atomicx::prepareAIR(Module &module, const Target &target) {
  module.setTargetTriple(Triple(target.triple));
  module.setDataLayout(dataLayout);
  FunctionAnalysisManager analyses;
  PassBuilder().registerFunctionAnalyses(analyses);
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  passes.addPass(EarlyCSEPass());
  passes.addPass(ADCEPass());
  for (Function &function : module)
    if (!function.isDeclaration())
      passes.run(function, analyses);
  for (GlobalVariable &global : module.globals())
    convertUsersOfConstantsToInstructions(&global);
}

static std::string quote(StringRef text) {
  std::string quoted;
  raw_string_ostream os(quoted);
  printEscapedString(text, os);
  return '"' + quoted + '"';
}

static std::string getPointerType(Type *pointee, Type *pointer) {
  unsigned space = pointer->getPointerAddressSpace();
  return space == 0 ? formatv("{0}*", *pointee).str()
                    : formatv("{0} addrspace({1})*", *pointee, space).str();
}

static std::string getType(Type *type) {
  if (type->isPointerTy())
    return getPointerType(Type::getInt8Ty(type->getContext()), type);
  return formatv("{0}", *type);
}

/// What the pointer parameters of an `air.*` function point to.
static Type *getPointee(const Function &callee) {
  if (!callee.getReturnType()->isVoidTy())
    return callee.getReturnType();
  return *find_if_not(callee.getFunctionType()->params(),
                      std::mem_fn(&Type::isPointerTy));
}

namespace {
class Printer {
public:
  explicit Printer(const mlir::atomicx::Target &target)
      : target(target), versions(target) {}

  void print(const Function &kernel);
  std::string finish();

private:
  std::string name(const Value *value);
  std::string typed(const Value *value) {
    return getType(value->getType()) + " " + name(value);
  }
  /// Prints a cast of `pointer`, and returns its result with the type.
  std::string castTo(Type *pointee, const Value *pointer);
  std::string getText(const Instruction &instruction);
  std::string getCall(const CallInst &call);

  /// The name of the metadata that `format` spells.
  template <typename... Args>
  std::string node(const char *format, const Args &...args) {
    std::string text = formatv(format, args...);
    auto [entry, isNew] = nodeNumbers.try_emplace(text, nodes.size());
    if (isNew)
      nodes.push_back(text);
    return "!" + std::to_string(entry->second);
  }
  std::string tuple(const Twine &operands) {
    return node("{0}", ("!{" + operands + "}").str());
  }
  std::string describe(const Argument &parameter);
  std::string describe(const DIFile *file) {
    return node("!DIFile(filename: {0}, directory: {1})",
                quote(file->getFilename()), quote(file->getDirectory()));
  }
  void printMetadata();

  const mlir::atomicx::Target &target;
  MetalVersions versions;
  std::string text;
  raw_string_ostream os{text};
  DenseMap<const Value *, unsigned> numbers;
  unsigned casts = 0;
  SetVector<const Function *> callees;
  SetVector<const GlobalVariable *> globals;
  std::vector<std::string> nodes, kernelNodes;
  StringMap<size_t> nodeNumbers;
  /// Empty without line information.
  std::string compileUnit;
};
} // namespace

std::string Printer::name(const Value *value) {
  if (const auto *global = dyn_cast<GlobalVariable>(value)) {
    globals.insert(global);
    return formatv("bitcast ({0} @{1} to {2})",
                   getPointerType(global->getValueType(), global->getType()),
                   global->getName(), getType(global->getType()));
  }
  if (isa<UndefValue>(value))
    return "undef";
  if (!isa<Constant>(value))
    return "%v" + std::to_string(
                      numbers.try_emplace(value, numbers.size()).first->second);
  std::string literal;
  raw_string_ostream stream(literal);
  value->printAsOperand(stream, /*PrintType=*/false);
  return literal;
}

std::string Printer::castTo(Type *pointee, const Value *pointer) {
  if (pointee->isIntegerTy(8))
    return typed(pointer);
  std::string type = getPointerType(pointee, pointer->getType());
  os << formatv("  %p{0} = bitcast {1} to {2}\n", casts, typed(pointer), type);
  return formatv("{0} %p{1}", type, casts++);
}

std::string Printer::getCall(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  callees.insert(callee);
  SmallVector<std::string> operands;
  for (const Value *operand : call.args())
    operands.push_back(operand->getType()->isPointerTy()
                           ? castTo(getPointee(*callee), operand)
                           : typed(operand));
  return formatv("call {0} @{1}({2})", *call.getType(), callee->getName(),
                 join(operands, ", "));
}

// Flags are left out: they only allow more, and LLVM 14 lacks most.
std::string Printer::getText(const Instruction &instruction) {
  StringRef opcode = instruction.getOpcodeName();
  Type *type = instruction.getType();
  auto operand = [&](unsigned index) { return instruction.getOperand(index); };

  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return getCall(*call);
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return formatv("load {0}, {1}, align {2}", *type, castTo(type, operand(0)),
                   load->getAlign().value());
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return formatv("store {0}, {1}, align {2}", typed(operand(0)),
                   castTo(operand(0)->getType(), operand(1)),
                   store->getAlign().value());
  if (const auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
    os << formatv("  %p{0} = alloca {1}, align {2}\n", casts,
                  *alloca->getAllocatedType(), alloca->getAlign().value());
    return formatv("bitcast {0}* %p{1} to i8*", *alloca->getAllocatedType(),
                   casts++);
  }
  if (const auto *compare = dyn_cast<CmpInst>(&instruction))
    return formatv("{0} {1} {2}, {3}", opcode,
                   CmpInst::getPredicateName(compare->getPredicate()),
                   typed(operand(0)), name(operand(1)));
  if (instruction.isBinaryOp())
    return formatv("{0} {1}, {2}", opcode, typed(operand(0)), name(operand(1)));
  if (instruction.isCast())
    return formatv("{0} {1} to {2}", opcode, typed(operand(0)), getType(type));
  if (isa<ReturnInst>(instruction))
    return "ret void";

  SmallVector<std::string> operands;
  if (const auto *phi = dyn_cast<PHINode>(&instruction)) {
    for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
      operands.push_back(formatv("[ {0}, {1} ]", name(value), name(block)));
    return formatv("phi {0} {1}", getType(type), join(operands, ", "));
  }
  assert((isa<BranchInst, ExtractElementInst, GetElementPtrInst, SelectInst,
              UnaryOperator>(instruction)) &&
         "the conversion makes nothing else");
  if (isa<GetElementPtrInst>(instruction))
    operands.push_back("i8");
  for (const Value *each : instruction.operands())
    operands.push_back(typed(each));
  // A branch keeps its successors in reverse.
  if (isa<BranchInst>(instruction))
    std::reverse(operands.begin() + 1, operands.end());
  return formatv("{0} {1}", opcode, join(operands, ", "));
}

std::string Printer::describe(const Argument &parameter) {
  unsigned index = parameter.getArgNo();
  Type *type = parameter.getType();
  if (!type->isPointerTy()) {
    StringRef builtIn =
        *(std::end(builtIns) - (parameter.getParent()->arg_size() - index));
    return tuple(formatv("i32 {0}, !\"air.{1}\", !\"air.arg_type_name\", "
                         "!\"{2}\", !\"air.arg_name\", !\"{1}\"",
                         index, builtIn,
                         type->isVectorTy() ? "uint3" : "uint"));
  }
  return tuple(formatv(
      "i32 {0}, !\"air.buffer\", !\"air.location_index\", i32 {0}, i32 1, "
      "!\"air.{1}\", !\"air.address_space\", i32 {2}, !\"air.arg_type_size\", "
      "i32 1, !\"air.arg_type_align_size\", i32 1, !\"air.arg_type_name\", "
      "!\"uchar\", !\"air.arg_name\", !\"buffer{0}\"",
      index, index == 0 ? "read" : "read_write",
      type->getPointerAddressSpace()));
}

void Printer::print(const Function &kernel) {
  numbers.clear();
  casts = 0;
  SmallVector<std::string> parameters, types, descriptions;
  for (const Argument &parameter : kernel.args()) {
    parameters.push_back(typed(&parameter));
    types.push_back(getType(parameter.getType()));
    descriptions.push_back(describe(parameter));
  }
  std::string empty = tuple("");
  kernelNodes.push_back(
      tuple(formatv("void ({0})* @{1}, {2}, {3}", join(types, ", "),
                    kernel.getName(), empty, tuple(join(descriptions, ", ")))));

  os << formatv("\ndefine void @{0}({1}) convergent nounwind", kernel.getName(),
                join(parameters, ", "));
  std::string scope;
  if (const DISubprogram *subprogram = kernel.getSubprogram()) {
    std::string file = describe(subprogram->getFile());
    if (compileUnit.empty())
      compileUnit = node("distinct !DICompileUnit(language: DW_LANG_C, file: "
                         "{0}, emissionKind: LineTablesOnly)",
                         file);
    scope = node("distinct !DISubprogram(name: {0}, file: {1}, line: {2}, "
                 "type: {3}, spFlags: DISPFlagDefinition, unit: {4})",
                 quote(kernel.getName()), file, subprogram->getLine(),
                 node("!DISubroutineType(types: {0})", empty), compileUnit);
    os << " !dbg " << scope;
  }
  os << " {\n";
  for (const BasicBlock &block : kernel) {
    os << name(&block).substr(1) << ":\n";
    for (const Instruction &instruction : block) {
      std::string body = getText(instruction);
      os << "  ";
      if (!instruction.getType()->isVoidTy())
        os << name(&instruction) << " = ";
      os << body;
      if (const DILocation *location = instruction.getDebugLoc())
        os << ", !dbg "
           << node("!DILocation(line: {0}, column: {1}, scope: {2})",
                   location->getLine(), location->getColumn(),
                   node("!DILexicalBlockFile(scope: {0}, file: {1}, "
                        "discriminator: 0)",
                        scope, describe(location->getFile())));
      os << '\n';
    }
  }
  os << "}\n";
}

void Printer::printMetadata() {
  auto printNamed = [&](StringRef title, ArrayRef<std::string> operands) {
    os << '!' << title << " = !{" << join(operands, ", ") << "}\n";
  };
  std::vector<std::string> flags = {
      tuple(formatv("i32 2, !\"SDK Version\", [2 x i32] [i32 {0}, i32 0]",
                    versions.macOS)),
      tuple("i32 1, !\"wchar_size\", i32 4"),
      tuple("i32 7, !\"frame-pointer\", i32 2")};
  static constexpr std::pair<StringLiteral, int> limits[] = {
      {"device_buffers", 31},      {"constant_buffers", 31},
      {"threadgroup_buffers", 31}, {"textures", 128},
      {"read_write_textures", 8},  {"samplers", 16}};
  for (auto [what, most] : limits)
    flags.push_back(
        tuple(formatv("i32 7, !\"air.max_{0}\", i32 {1}", what, most)));
  if (!compileUnit.empty()) {
    flags.push_back(tuple("i32 2, !\"Debug Info Version\", i32 3"));
    printNamed("llvm.dbg.cu", compileUnit);
  }
  printNamed("llvm.module.flags", flags);
  printNamed("llvm.ident", tuple("!\"atomicx\""));
  printNamed("air.version",
             tuple(formatv("i32 2, i32 {0}, i32 0", versions.airMinor)));
  printNamed("air.language_version",
             tuple(formatv("!\"Metal\", i32 {0}, i32 {1}, i32 0",
                           versions.languageMajor, versions.languageMinor)));
  printNamed("air.compile_options",
             {tuple("!\"air.compile.denorms_disable\""),
              tuple("!\"air.compile.fast_math_disable\""),
              tuple("!\"air.compile.framebuffer_fetch_enable\"")});
  printNamed("air.kernel", kernelNodes);
  os << '\n';
  for (auto [number, body] : enumerate(nodes))
    os << '!' << number << " = " << body << '\n';
}

std::string Printer::finish() {
  os << '\n';
  for (const Function *callee : callees) {
    SmallVector<std::string> types;
    for (Type *type : callee->getFunctionType()->params())
      types.push_back(type->isPointerTy()
                          ? getPointerType(getPointee(*callee), type) +
                                " nocapture"
                          : getType(type));
    os << formatv("declare {0} @{1}({2}) {3}mustprogress nounwind willreturn\n",
                  *callee->getReturnType(), callee->getName(),
                  join(types, ", "),
                  callee->isConvergent() ? "convergent " : "");
  }
  os << '\n';
  printMetadata();

  std::string head =
      formatv("source_filename = \"atomicx\"\ntarget datalayout = \"{0}\"\n"
              "target triple = \"{1}\"\n",
              dataLayout, target.triple);
  for (const GlobalVariable *global : globals)
    head +=
        formatv("\n@{0} = internal addrspace(3) global {1} undef, align 16\n",
                global->getName(), *global->getValueType());
  return head + text;
}

std::string mlir::atomicx::printAIR(ArrayRef<const Function *> kernels,
                                    const Target &target) {
  Printer printer(target);
  for (const Function *kernel : kernels)
    printer.print(*kernel);
  return printer.finish();
}
