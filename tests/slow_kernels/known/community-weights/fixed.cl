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
    __local uint sums[2 * COMMUNITIES];
    int lid = get_local_id(0);
    if (lid < 2 * COMMUNITIES)
        sums[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = get_global_id(0); e < count; e += get_global_size(0)) {
        int2 ends = edges[e];
        uint weight = weights[e];
        int a = community[ends.x];
        int b = community[ends.y];
        atomic_add(&sums[a], weight);
        atomic_add(&sums[b], weight);
        if (a == b)
            atomic_add(&sums[COMMUNITIES + a], 2 * weight);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 2 * COMMUNITIES)
        atomic_add(&totals[lid], sums[lid]);
}
