// Dominant eigenvalue of each matrix in a batch of small positive matrices, by power iteration.
#define MAX_ORDER 8

__kernel void power_method(__global const float *matrices, __global float *lambda, int batch,
                           int order, int rounds)
{
    int i = get_global_id(0);
    if (i >= batch)
        return;
    float a[MAX_ORDER * MAX_ORDER], v[MAX_ORDER], w[MAX_ORDER];
    for (int k = 0; k < order * order; k++)
        a[k] = matrices[k * batch + i];
    for (int r = 0; r < order; r++)
        v[r] = 1.0f;
    float largest = 1.0f;
    for (int it = 0; it < rounds; it++) {
        largest = 0.0f;
        for (int r = 0; r < order; r++) {
            float sum = 0.0f;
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
