// Conjugate-gradient update of the solution and residual, with partial sums of the new |r|^2.
#define GROUP 256

__kernel void update(__global float *x, __global float *r, __global const float *p,
                     __global const float *ap, __global float *partial, int n, float alpha)
{
    __local float sums[GROUP];
    int lid = get_local_id(0);
    float mine = 0.0f;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        float direction = p[i], solution = x[i];
        float residual = r[i] - alpha * ap[i];
        x[i] = solution + alpha * direction;
        r[i] = residual;
        mine += residual * residual;
    }
    sums[lid] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s /= 2) {
        if (lid < s)
            sums[lid] += sums[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        partial[get_group_id(0)] = sums[0];
}
