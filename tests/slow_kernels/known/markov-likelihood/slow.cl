// Log-likelihood of one shared symbol sequence under each candidate's blend of two of 32 models.
#define MODELS 32
#define SYMBOLS 32

typedef struct {
    float log_p[SYMBOLS];
} Model;

__kernel void likelihood(__global const float *tables, __constant int *sequence,
                         __global const int2 *choice, __global const float *blend,
                         __global float *score, int n, int length)
{
    __local Model models[MODELS];
    for (int k = get_local_id(0); k < MODELS * SYMBOLS; k += get_local_size(0))
        models[k / SYMBOLS].log_p[k % SYMBOLS] = tables[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    int i = get_global_id(0);
    if (i >= n)
        return;
    int2 pick = choice[i];
    float share = blend[i], total = 0.0f;
    for (int t = 0; t < length; t++) {
        int symbol = sequence[t];
        float a = models[pick.x].log_p[symbol];
        float b = models[pick.y].log_p[symbol];
        total += mix(a, b, share);
        share *= 0.995f;
    }
    score[i] = total;
}
