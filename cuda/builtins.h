/* Lets a kernel compile with nvcc, and with a clang that has no toolkit. */
#pragma once

#ifdef __NVCC__
#define THREAD_INDEX threadIdx.x
#define BLOCK_INDEX blockIdx.x
#define BLOCK_COUNT gridDim.x
#define atomic_add(at, x) atomicAdd(at, (unsigned long long)(x))
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define THREAD_INDEX __nvvm_read_ptx_sreg_tid_x()
#define BLOCK_INDEX __nvvm_read_ptx_sreg_ctaid_x()
#define BLOCK_COUNT __nvvm_read_ptx_sreg_nctaid_x()
#define atomic_add(at, x) __nvvm_atom_add_gen_ll((long long *)(at), x)
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)
#define rsqrtf __nvvm_rsqrt_approx_f
#endif

/* One instruction, where rsqrtf spends three more on subnormal arguments. */
static __device__ inline float rsqrt_normal(float x)
{
#ifdef __NVCC__
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    /* clang will not unroll a loop around inline assembly. */
    return __nvvm_rsqrt_approx_ftz_f(x);
#endif
}
