// A bare pointer needs a static shape.
gpu.module @kernels {
  gpu.func @peak(%peaks: memref<8xf16>, %values: memref<64xf16>, %bin: index) kernel {
    %i = gpu.thread_id x
    %value = memref.load %values[%i] : memref<64xf16>
    atomicx.accumulate maximum %value, %peaks[%bin] scope(device) : f16, memref<8xf16>
    gpu.return
  }
}
