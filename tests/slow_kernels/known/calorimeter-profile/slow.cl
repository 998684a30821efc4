// Calibrated energy sum and largest single hit in each layer of a sampling calorimeter.
#define LAYERS 20
#define HITS_EACH 8

inline int layer_at(float depth)
{
    return clamp((int)(depth * LAYERS), 0, LAYERS - 1);
}

__kernel void profile(__global const float *depth, __global const ushort *adc,
                      __global const int *gain, __global int *energy, __global int *peak,
                      int hits, int pedestal)
{
    int lid = get_local_id(0);
    int first = get_group_id(0) * get_local_size(0) * HITS_EACH + lid;
    for (int k = 0; k < HITS_EACH; k++) {
        int h = first + k * get_local_size(0);
        if (h >= hits || adc[h] <= pedestal)
            continue;
        int layer = layer_at(depth[h]);
        int deposit = ((adc[h] - pedestal) * gain[layer]) >> 8;
        atomic_add(&energy[layer], deposit);
        atomic_max(&peak[layer], deposit);
    }
}
