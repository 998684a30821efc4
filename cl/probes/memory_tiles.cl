// Streams through memory on a GPU: see memory.toml. A work-group takes one tile of four vectors an
// item, and the range's second dimension counts the passes. Such short-lived groups keep the
// accesses in order, and reach more than groups that stay and loop. The passes of a tile may
// overlap in time, but they write the same values.

__kernel void stream(__global const uint4* restrict data, __global uint* restrict out, uint words,
                     uint streams) {
  __local uint group_sum;
  const uint items = get_local_size(0);
  const uint first = get_group_id(0) * 4 * items + get_local_id(0);
  if (get_local_id(0) == 0) group_sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint4 values[4];
#pragma unroll
  for (uint k = 0; k < 4; ++k) values[k] = data[first + k * items];
  if (streams == 3) {
#pragma unroll
    for (uint k = 0; k < 4; ++k) values[k] += data[words / 4 + first + k * items];
  }
  if (streams > 1) {
#pragma unroll
    for (uint k = 0; k < 4; ++k) ((__global uint4*)out)[first + k * items] = values[k];
    out += words;
  }

  const uint4 sum = values[0] + values[1] + values[2] + values[3];
  atomic_add(&group_sum, sum.x + sum.y + sum.z + sum.w);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) out[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = group_sum;
}
