#pragma OPENCL EXTENSION cl_qcom_extra_vector_types : enable
#pragma OPENCL EXTENSION cl_khr_integer_dot_product : enable
#define TOP(v) v.sv

// Not an FPGA's code, so these are names like any other.
typedef struct { int channel; int st; } pixel;

kernel void adreno(global float *out, global pixel *in, local float *tile, read_only image2d_t image, sampler_t how) {
    float32 wide = (float32)(0);
    float sg = 0;
    wide.hi.lo = (float8)(in->st);
    wide.sh = get_local_id(0);
    if (wide.s1 + wide.sg + sg + TOP(wide) > in->channel)
        barrier(CLK_LOCAL_MEM_FENCE);
    float4 quad = qcom_read_imagef_2x2(image, how, (float2)(0), 0);
    quad = qcom_sub_group_shuffle_xor(quad, 1, CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM, quad);
    tile[get_local_id(0)] = quad.w + qcom_dot8_acc(1u, 2u, 3) % 2;
    out[get_global_id(0)] = tile[get_local_id(0) + 1]; // want: error work-item-race
}

kernel void amd(global uint *out, local uint *tile) {
    uint me = __builtin_amdgcn_workitem_id_x();
    tile[me] = amd_bfe(me, 1u, 2u) + __builtin_amdgcn_ds_bpermute(me << 2, me) % 2;
    __builtin_amdgcn_s_barrier();
    uint other = tile[me + 1];
    tile[me] = other; // want: error work-item-race
}

kernel void intel_and_arm(global uint *out, global uchar4 *bytes, int n) {
    int me = get_global_id(0);
    uint8 block = intel_sub_group_block_read8(out);
    uint sum = intel_sub_group_shuffle(block, 1).s7 % 2 + arm_dot(bytes[0], bytes[1]) % dot(bytes[2], bytes[3]);
    for (int j = 0; j < n; j++)
        out[me * n + j] = dot_acc_sat_4x8packed_ss_int(sum, sum, j) >> 1; // want: warning uncoalesced-access
}

kernel void ptx(global uint *out) {
    uint lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    float fused;
    asm("fma.rn.f32 %0, %1, %1, %1;" : "=f"(fused) : "f"(1.0f));
    __asm volatile("v_add_u32 %0, vcc, %0, %1" : "+v"(lane) : "s"(1) : "vcc", "memory");
    out[get_global_id(0)] = lane + fused;
}
