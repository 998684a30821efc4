// Dominant eigenvalue of each matrix in a batch of small positive matrices, by power iteration.
#define ORDER 6

__kernel void power_method(__global const float *matrices, __global float *lambda, int batch,
                           int rounds)
{
    const int order = ORDER;
    int i = get_global_id(0);
    if (i >= batch)
        return;
    float a[ORDER * ORDER], v[ORDER], w[ORDER];
    #pragma unroll
    for (int k = 0; k < order * order; k++)
        a[k] = matrices[k * batch + i];
    for (int r = 0; r < order; r++)
        v[r] = 1.0f;
    float largest = 1.0f;
    for (int it = 0; it < rounds; it++) {
        largest = 0.0f;
        #pragma unroll
        for (int r = 0; r < order; r++) {
            float sum = 0.0f;
            #pragma unroll
            for (int c = 0; c < order; c++)
                sum += a[r * order + c] * v[c];
            w[r] = sum;
            largest = fmax(largest, sum);
        }
        float scale = native_recip(largest);
        for (int r = 0; r < order; r++)
            v[r] = w[r] * scale;
    }
    lambda[i] = largest;
}
