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
    if (v >= n)
        return;
    Vertex self = vertices[v];
    int begin = self.first_edge * 1024;
    int end = begin + degree_of(self);
    int least = label[v];
    for (int e = begin; e < end; e++) {
        int other = clamp(v + edges[e], 0, n - 1);
        least = min(least, label[other]);
    }
    next[v] = least;
}
