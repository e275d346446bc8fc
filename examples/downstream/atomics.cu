// One kernel for CUDA and for HIP, without the headers of either.
#ifdef __HIP__
#define THREAD __builtin_amdgcn_workitem_id_x()
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#endif

extern "C" __attribute__((global)) void tally(_Float16 *sums, unsigned *flag,
                                              const int *bins) {
  __scoped_atomic_fetch_add(&sums[bins[THREAD]], 1, __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_DEVICE);
  __scoped_atomic_fetch_nand(flag, 0xffU, __ATOMIC_ACQ_REL,
                             __MEMORY_SCOPE_WRKGRP);
}
