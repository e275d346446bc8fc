// One thread's share of the work, as ordinary functions.

func.func @scatter_add(%out: memref<1048576xf32>, %indices: memref<?xi32>, %values: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = memref.dim %indices, %c0 : memref<?xi32>
  scf.for %i = %c0 to %count step %c1 {
    %index = memref.load %indices[%i] : memref<?xi32>
    %bin = arith.index_cast %index : i32 to index
    %value = memref.load %values[%i] : memref<?xf32>
    atomicx.accumulate add %value, %out[%bin] scope(system) : f32, memref<1048576xf32>
  }
  return
}

func.func @sum(%out: memref<1048576xf32>, %indices: memref<?xi32>, %values: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = memref.dim %values, %c0 : memref<?xf32>
  scf.for %i = %c0 to %count step %c1 {
    %value = memref.load %values[%i] : memref<?xf32>
    atomicx.accumulate add %value, %out[%c0] scope(system) : f32, memref<1048576xf32>
  }
  return
}
