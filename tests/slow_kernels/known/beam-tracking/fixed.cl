// Tracks beam particles through a ring of drifts and thin quadrupole and sextupole magnets.
typedef struct {
    float length, quad, sext, pad;
} Element;

inline float2 kick(Element e, float x, float y)
{
    return (float2)(-e.quad * x - e.sext * (x * x - y * y), e.quad * y + 2.0f * e.sext * x * y);
}

__kernel void track(__global float *x, __global float *y, __global float *px,
                    __global float *py, __constant Element *ring, int elements, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float qx = x[i], qy = y[i], mx = px[i], my = py[i];
    for (int k = 0; k < elements; k++) {
        Element e = ring[k];
        qx += fabs(e.length) * mx;
        qy += fabs(e.length) * my;
        float2 dp = kick(e, qx, qy);
        mx += dp.x;
        my += dp.y;
    }
    x[i] = qx;
    y[i] = qy;
    px[i] = mx;
    py[i] = my;
}
