// One squaring step of all-pairs shortest paths: the best route through any middle vertex.
inline float relax(float best, float first_leg, float second_leg)
{
    return fmin(best, first_leg + second_leg);
}

__kernel void square_paths(__global const float *dist, __global float *next, int n)
{
    __local float out[64][16], in[16][64];
    int tx = get_local_id(0), ty = get_local_id(1);
    int to0 = get_group_id(0) * 64 + tx, from0 = get_group_id(1) * 64 + ty;
    float best[4][4];
    for (int r = 0; r < 4; r++)
        for (int c = 0; c < 4; c++)
            best[r][c] = INFINITY;
    for (int base = 0; base < n; base += 16) {
        for (int q = 0; q < 4; q++) {
            int from = min(from0 + 16 * q, n - 1), to = min(to0 + 16 * q, n - 1);
            out[ty + 16 * q][tx] = dist[from * n + min(base + tx, n - 1)];
            in[ty][tx + 16 * q] = dist[min(base + ty, n - 1) * n + to];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int via = 0; via < 16; via++)
            for (int r = 0; r < 4; r++)
                for (int c = 0; c < 4; c++)
                    best[r][c] = relax(best[r][c], out[ty + 16 * r][via], in[via][tx + 16 * c]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int r = 0; r < 4; r++) {
        #pragma unroll
        for (int c = 0; c < 4; c++) {
            int from = from0 + 16 * r, to = to0 + 16 * c;
            if (from < n && to < n)
                next[from * n + to] = from == to ? 0.0f : fmin(best[r][c], dist[from * n + to]);
        }
    }
}
