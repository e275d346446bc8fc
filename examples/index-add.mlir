// Adds each row of %rows to the row of %out that %index names.
func.func @index_add(%out: memref<?x?xf32>, %index: memref<?xi64>, %rows: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %rows, %c0 : memref<?x?xf32>
  %d = memref.dim %rows, %c1 : memref<?x?xf32>
  atomicx.scatter add (%i, %j) in (%n, %d) into %out : memref<?x?xf32> {
    %k = memref.load %index[%i] : memref<?xi64>
    %row = arith.index_cast %k : i64 to index
    %v = memref.load %rows[%i, %j] : memref<?x?xf32>
    atomicx.contribute %v at [%row, %j] : f32
  }
  return
}
