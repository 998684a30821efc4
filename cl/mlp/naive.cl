// One layer a launch, and one neuron of one sample a work-item. The hidden layers go through
// global memory.
__kernel void dense(__global const REAL* in, __global const REAL* weights,
                    __global const REAL* biases, __global REAL* out, int n, int inputs,
                    int outputs) {
  const int id = get_global_id(0);
  const int sample = id / outputs;
  const int neuron = id % outputs;
  if (sample >= n) return;

  REAL sum = biases[neuron];
  for (int k = 0; k < inputs; ++k) sum += in[sample * inputs + k] * weights[k * outputs + neuron];
  out[id] = sum > 0 ? sum : 0;
}
