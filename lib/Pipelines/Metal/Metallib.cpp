//===- Metallib.cpp - Apple's container of kernels ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Metallib.h"

#include "../ExternalTool.h"
#include "AIRText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

static constexpr uint64_t headerSize = 88;
static constexpr StringLiteral endTag = "ENDT";

template <typename T>
static std::string pack(std::initializer_list<T> numbers) {
  std::string bytes;
  raw_string_ostream os(bytes);
  support::endian::write(os, ArrayRef(numbers), endianness::little);
  return bytes;
}

static std::string tag(StringRef name, StringRef payload) {
  return (name + pack({uint16_t(payload.size())}) + payload).str();
}

/// `tags` after their size, which counts itself.
static std::string group(const std::string &tags) {
  return pack({uint32_t(4 + tags.size() + endTag.size())}) + tags +
         endTag.str();
}

Expected<std::string>
mlir::atomicx::writeMetallib(ArrayRef<const Function *> kernels,
                             const Target &target) {
  // For an Apple triple, it also wraps and pads the bitcode as Apple does.
  ExternalTool assembler = {"llvm-as-14", "ATOMICX_LLVM_AS",
                            "install LLVM 14 ('apt install llvm-14'), or use "
                            "--emit=asm for AIR text"};
  MetalVersions versions(target);
  // The public and the private metadata are both empty groups.
  std::string functions, metadata, modules;
  for (const Function *kernel : kernels) {
    Expected<std::string> module = assembler.run({}, printAIR(kernel, target));
    if (!module)
      return module;
    // A later version would write opaque pointers, which Metal cannot load.
    if (!StringRef(expectedToOptional(getBitcodeProducerString({*module, ""}))
                       .value_or(""))
             .starts_with("LLVM14."))
      return createStringError(assembler.variable +
                               " must name the llvm-as of LLVM 14");
    functions += group(
        tag("NAME", kernel->getName().str() + '\0') + tag("TYPE", "\2") +
        tag("HASH", toStringRef(SHA256::hash(arrayRefFromStringRef(*module)))) +
        tag("OFFT", pack<uint64_t>(
                        {metadata.size(), metadata.size(), modules.size()})) +
        tag("VERS", pack<uint16_t>({2, uint16_t(versions.airMinor),
                                    uint16_t(versions.languageMajor),
                                    uint16_t(versions.languageMinor)})) +
        tag("MDSZ", pack<uint64_t>({module->size()})));
    metadata += group("");
    modules += *module;
  }

  std::string list =
      pack({uint32_t(kernels.size())}) + functions + endTag.str();
  uint64_t publicStart = headerSize + list.size();
  uint64_t privateStart = publicStart + metadata.size();
  uint64_t moduleStart = privateStart + metadata.size();
  uint16_t patch = versions.macOS < 26 ? 8 : 9;
  // Version 1.2 of the container, for an executable on 64-bit macOS.
  return "MTLB" +
         pack<uint16_t>(
             {0x8001, 2, patch, 0x8100, uint16_t(versions.macOS), 0}) +
         pack<uint64_t>({moduleStart + modules.size(), headerSize,
                         functions.size(), publicStart, metadata.size(),
                         privateStart, metadata.size(), moduleStart,
                         modules.size()}) +
         list + metadata + metadata + modules;
}

Expected<StringRef> mlir::atomicx::readMetallib(StringRef library,
                                                StringRef name) {
  auto readWord = [](StringRef bytes, uint64_t offset) {
    return DataExtractor(bytes, /*IsLittleEndian=*/true, 8).getU64(&offset);
  };
  DataExtractor data(library, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor cursor(readWord(library, 24));
  for (uint32_t left = data.getU32(cursor); cursor && left > 0; --left) {
    data.skip(cursor, 4);
    StringMap<StringRef> tags;
    for (StringRef key; (key = data.getBytes(cursor, 4)) != endTag && cursor;) {
      uint16_t size = data.getU16(cursor);
      tags[key] = data.getBytes(cursor, size);
    }
    if (cursor && tags["NAME"].rtrim('\0') == name)
      return library.substr(readWord(library, 72) + readWord(tags["OFFT"], 16),
                            readWord(tags["MDSZ"], 0));
  }
  return joinErrors(cursor.takeError(),
                    createStringError("the metallib has no '" + name + "'"));
}
