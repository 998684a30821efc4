// One squaring step of all-pairs shortest paths: the best route through any middle vertex.
inline float relax(float best, float first_leg, float second_leg)
{
    return fmin(best, first_leg + second_leg);
}

__kernel void square_paths(__global const float *dist, __global float *next, int n)
{
    int to = get_global_id(0);
    int from = get_global_id(1);
    if (from >= n || to >= n)
        return;
    float best = dist[from * n + to];
    for (int via = 0; via < n; via++) {
        float out = dist[from * n + via];
        float in = dist[via * n + to];
        best = relax(best, out, in);
    }
    next[from * n + to] = from == to ? 0.0f : best;
}
