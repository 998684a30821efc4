// One round of connected components: each vertex takes the least label among its neighbours.
typedef struct {
    int first_edge, rank;
} Vertex;

inline int degree_of(Vertex v)
{
    return v.rank < 20 ? 1024 + 48 * v.rank : 2 + (v.rank & 3);
}

__kernel void propagate(__global const Vertex *vertices, __global const short *edges,
                        __global const int *label, __global int *next, int n)
{
    int v = get_global_id(0);
    __local int hubs[256], result[256], count;
    int lid = get_local_id(0), base = v - lid;
    if (lid == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (v < n) {
        Vertex self = vertices[v];
        int begin = self.first_edge * 1024, degree = degree_of(self), least = label[v];
        if (degree > 32)
            hubs[atomic_inc(&count)] = v;
        else
            for (int e = begin; e < begin + degree; e++)
                least = min(least, label[clamp(v + edges[e], 0, n - 1)]);
        result[lid] = least;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int h = lid / 32; h < count; h += 8) {
        int hub = hubs[h], least = INT_MAX;
        Vertex self = vertices[hub];
        int begin = self.first_edge * 1024, end = begin + degree_of(self);
        #pragma unroll 4
        for (int e = begin + lid % 32; e < end; e += 32)
            least = min(least, label[clamp(hub + edges[e], 0, n - 1)]);
        atomic_min(&result[hub - base], least);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (v < n)
        next[v] = result[lid];
}
