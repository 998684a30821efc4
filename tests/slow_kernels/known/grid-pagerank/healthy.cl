// PageRank sweeps on a road-like graph whose vertices have twelve weighted links to near vertices.
#define LINKS 12

inline int neighbour(int v, int offset, int n)
{
    int u = v + offset;
    return u < 0 ? u + n : u >= n ? u - n : u;
}

__kernel void sweep(__global const int *offsets, __global const float *weights,
                    __global const float *rank, __global float *next, int n, float damping)
{
    int v = get_global_id(0);
    if (v >= n)
        return;
    float inflow = 0.0f;
    for (int k = 0; k < LINKS; k++) {
        int u = neighbour(v, offsets[k * n + v], n);
        inflow += weights[k * n + v] * rank[clamp(u, 0, n - 1)];
    }
    next[v] = (1.0f - damping) / n + damping * inflow;
}
