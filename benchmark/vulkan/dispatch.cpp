//===- dispatch.cpp - Time a Vulkan kernel --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// With no arguments, prints the device's target and its name. Otherwise takes a
// module, its kernel, a grid, and the files of its buffers, the first of which
// holds the numbers. Prints the seconds, and rewrites the second file.

#include "atomicx/Runtime/Vulkan.h"
#include "atomicx/Target/Target.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace mlir::atomicx;

int main(int argc, char **argv) {
  llvm::ExitOnError check("error: ");
  VulkanDevice &device = check(VulkanDevice::get());
  if (argc < 6) {
    llvm::outs() << check(findDeviceTarget("vulkan")).name << " "
                 << device.getName() << "\n";
    return 0;
  }

  auto read = [&](const char *path) {
    return check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)))
        ->getBuffer()
        .str();
  };
  Launch launch;
  launch.kernel = argv[2];
  launch.grid[0] = std::stoi(argv[3]);
  launch.parameters = {{read(argv[4]), std::nullopt}};
  for (const char *path : llvm::ArrayRef(argv + 5, argv + argc))
    launch.buffers.push_back({path, read(path)});

  auto kernel = check(device.load(read(argv[1]), launch));
  Launch warmUp = launch;
  check(kernel->run(warmUp));
  llvm::outs() << check(kernel->time(launch)) << "\n";
  check(llvm::writeToOutput(argv[5], [&](llvm::raw_ostream &file) {
    file << launch.buffers.front().bytes;
    return llvm::Error::success();
  }));
}
