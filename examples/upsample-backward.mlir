// The gradient of bilinear upsampling, as in PyTorch with align_corners=False.
// Each pixel of the large planes adds to the four around it in the small ones.
gpu.module @kernels {
  gpu.func @upsample_backward(%small: memref<?x?x?xf16>, %large: memref<?x?x?xf16>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %one = arith.constant 1.0 : f32
    %planes = memref.dim %large, %c0 : memref<?x?x?xf16>
    %height = memref.dim %large, %c1 : memref<?x?x?xf16>
    %width = memref.dim %large, %c2 : memref<?x?x?xf16>
    %small_height = memref.dim %small, %c1 : memref<?x?x?xf16>
    %small_width = memref.dim %small, %c2 : memref<?x?x?xf16>
    %rows = arith.muli %planes, %height : index
    %count = arith.muli %rows, %width : index
    %first = gpu.global_id x
    %blocks = gpu.grid_dim x
    %threads = gpu.block_dim x
    %stride = arith.muli %blocks, %threads : index
    scf.for %i = %first to %count step %stride {
      %row = arith.divui %i, %width : index
      %plane = arith.divui %row, %height : index
      %y = arith.remui %row, %height : index
      %x = arith.remui %i, %width : index
      %top, %bottom, %down = func.call @neighbours(%y, %height, %small_height) : (index, index, index) -> (index, index, f32)
      %left, %right, %across = func.call @neighbours(%x, %width, %small_width) : (index, index, index) -> (index, index, f32)
      %up = arith.subf %one, %down : f32
      %back = arith.subf %one, %across : f32

      %narrow = memref.load %large[%plane, %y, %x] : memref<?x?x?xf16>
      %gradient = arith.extf %narrow : f16 to f32
      %upper = arith.mulf %gradient, %up : f32
      %lower = arith.mulf %gradient, %down : f32
      %wide00 = arith.mulf %upper, %back : f32
      %wide01 = arith.mulf %upper, %across : f32
      %wide10 = arith.mulf %lower, %back : f32
      %wide11 = arith.mulf %lower, %across : f32
      %share00 = arith.truncf %wide00 : f32 to f16
      %share01 = arith.truncf %wide01 : f32 to f16
      %share10 = arith.truncf %wide10 : f32 to f16
      %share11 = arith.truncf %wide11 : f32 to f16
      atomicx.accumulate add %share00, %small[%plane, %top, %left] scope(device) : f16, memref<?x?x?xf16>
      atomicx.accumulate add %share01, %small[%plane, %top, %right] scope(device) : f16, memref<?x?x?xf16>
      atomicx.accumulate add %share10, %small[%plane, %bottom, %left] scope(device) : f16, memref<?x?x?xf16>
      atomicx.accumulate add %share11, %small[%plane, %bottom, %right] scope(device) : f16, memref<?x?x?xf16>
    }
    gpu.return
  }

  // Along one axis: the small pixels before and after a large one, and the weight of the second.
  func.func private @neighbours(%pixel: index, %large: index, %small: index) -> (index, index, f32) {
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %half = arith.constant 0.5 : f32
    %pixel_i32 = arith.index_cast %pixel : index to i32
    %large_i32 = arith.index_cast %large : index to i32
    %small_i32 = arith.index_cast %small : index to i32
    %pixel_f32 = arith.sitofp %pixel_i32 : i32 to f32
    %large_f32 = arith.sitofp %large_i32 : i32 to f32
    %small_f32 = arith.sitofp %small_i32 : i32 to f32
    %scale = arith.divf %small_f32, %large_f32 : f32
    %centre = arith.addf %pixel_f32, %half : f32
    %scaled = arith.mulf %centre, %scale : f32
    %shifted = arith.subf %scaled, %half : f32
    %position = arith.maximumf %shifted, %zero : f32
    %floor_i32 = arith.fptosi %position : f32 to i32
    %floor = arith.sitofp %floor_i32 : i32 to f32
    %weight = arith.subf %position, %floor : f32
    %before = arith.index_cast %floor_i32 : i32 to index
    %next = arith.addi %before, %c1 : index
    %last = arith.subi %small, %c1 : index
    %after = arith.minui %next, %last : index
    func.return %before, %after, %weight : index, index, f32
  }
}
