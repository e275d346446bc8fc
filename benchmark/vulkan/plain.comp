// The kernels of examples/, as one would write them in GLSL.
#version 460
#ifdef FLOAT_ADD
#extension GL_EXT_shader_atomic_float : require
#endif

layout(local_size_x = 256) in;
layout(binding = 2) readonly buffer Indices { int indices[]; };
layout(binding = 3) readonly buffer Values { float values[]; };
#if defined(scatter_add) && defined(FLOAT_ADD)
layout(binding = 1) buffer Out { float bins[]; };
#else
layout(binding = 1) buffer Out { uint bins[]; };
#endif

void main() {
  uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  for (uint i = gl_GlobalInvocationID.x; i < indices.length(); i += stride) {
    int bin = indices[i];
#if defined(histogram)
    atomicAdd(bins[bin], 1);
#elif defined(scatter_add) && defined(FLOAT_ADD)
    atomicAdd(bins[bin], values[i]);
#else
    uint seen = bins[bin], expected;
    do {
      expected = seen;
#ifdef scatter_add
      float next = uintBitsToFloat(expected) + values[i];
#else
      float next = values[i];
      if (next <= uintBitsToFloat(expected))
        break;
#endif
      seen = atomicCompSwap(bins[bin], expected, floatBitsToUint(next));
    } while (seen != expected);
#endif
  }
}
