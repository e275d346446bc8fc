// result[indices[i]] += values[i], with the inputs as tensors.
func.func @scatter(%result: memref<?xf32>, %indices: tensor<?xi32>, %values: tensor<?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      ins(%indices, %values : tensor<?xi32>, tensor<?xf32>) {
  ^bb0(%index: i32, %value: f32):
    %bin = arith.index_cast %index : i32 to index
    atomicx.accumulate add %value, %result[%bin] scope(device) : f32, memref<?xf32>
    linalg.yield
  }
  return
}
