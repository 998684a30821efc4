// Each work-group adds up `run` values for each of its work-items, and writes one sum.
// The group's size must be a power of two, and `partial` must hold a float for each work-item.
__kernel void sum(__global const float* values, int count, int run, __global float* sums,
                  __local float* partial) {
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  const int start = get_group_id(0) * items * run;
  const int end = min(start + items * run, count);

  float own = 0.0f;
  for (int i = start + item; i < end; i += items) own += values[i];
  partial[item] = own;

  for (int active = items / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < active) partial[item] += partial[item + active];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}
