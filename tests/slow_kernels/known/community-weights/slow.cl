// Total and internal edge weight of each of the 24 communities of a graph, for its modularity.
#define COMMUNITIES 24

__kernel void reset(__global uint *totals)
{
    if (get_global_id(0) < 2 * COMMUNITIES)
        totals[get_global_id(0)] = 0;
}

__kernel void weigh(__global const int2 *edges, __global const uchar *weights,
                    __global const uchar *community, __global uint *totals, int count)
{
    for (int e = get_global_id(0); e < count; e += get_global_size(0)) {
        int2 ends = edges[e];
        uint weight = weights[e];
        int a = community[ends.x];
        int b = community[ends.y];
        atomic_add(&totals[a], weight);
        atomic_add(&totals[b], weight);
        if (a == b)
            atomic_add(&totals[COMMUNITIES + a], 2 * weight);
    }
}
