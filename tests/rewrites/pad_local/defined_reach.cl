// arguments: floats(n + 4), n
// redefine: {"REACH": 20}
#define WIDTH 16
#define REACH 4
__kernel void test(__global float* y, int n) {
  __local float tile[4 * WIDTH];
  const int row = get_local_id(0);
  for (int k = 0; k < WIDTH; k++) tile[row * WIDTH + k] = row + 7 * k;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < REACH; k++) y[get_global_id(0)] += tile[k];
}
